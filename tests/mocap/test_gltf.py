import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from mocap2e1.mocap.formats.gltf import _Track

from .builders import actor, error, glb_bytes, gltf_parts, gltf_text, read, refusal, saved


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_a_glb_reads_back(tmp_path, interpolation):
    parts = gltf_parts(actor().in_another_rest_pose(), interpolation)
    assert error(read(saved(tmp_path / "a.glb", glb_bytes(*parts)))) < 1e-4


def test_rotations_between_keys_take_the_shorter_arc_at_a_steady_speed():
    keys, times = Rotation.random(5, rng=0), np.linspace(0, 4, 29)
    quats = _Track(np.arange(5.0), keys.as_quat(), "LINEAR").at(times)
    assert (Rotation.from_quat(quats).inv() * Slerp(range(5), keys)(times)).magnitude().max() < 1e-6


def test_a_spline_follows_its_tangents():
    keys = np.array([[[3 * t**2], [t**3], [3 * t**2]] for t in (0.0, 2.0)]).reshape(-1, 1)
    times = np.linspace(0, 2, 9)
    assert _Track(np.array([0.0, 2.0]), keys, "CUBICSPLINE").at(times)[:, 0] == pytest.approx(
        times**3
    )


def test_a_buffer_is_embedded_or_in_the_clips_folder(tmp_path):
    document, data = gltf_parts(actor())
    (tmp_path / "clips").mkdir()
    path, outside = tmp_path / "clips/a.gltf", saved(tmp_path / "outside.bin", data)
    saved(tmp_path / "clips/my walk.bin", data)
    for uri in (None, "my%20walk.bin"):
        assert error(read(saved(path, gltf_text(document, data, uri)))) < 1e-4
    for uri in ("../outside.bin", str(outside), "missing.bin"):
        assert "own folder" in refusal(saved(path, gltf_text(document, data, uri)))


def test_the_longest_animation_is_read_and_the_others_are_named(tmp_path):
    parts = gltf_parts(actor(), animations=[("Idle", 20), ("Walk", None), ("Start", 60)])
    path = saved(tmp_path / "a.glb", glb_bytes(*parts))
    assert read(path).decisions["animation"].startswith("assumed: Walk, the longest of Idle, Walk")
    assert len(read(path, animation="start").motion) == 60
    assert len(read(path, animation="#1").motion) == 20
    assert "Idle, Walk, Start" in refusal(path, animation="Run")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda d: d.pop("animations"), "no animation"),
        (lambda d: d["accessors"][1].update(count=10**9), "truncated"),
        (lambda d: d["accessors"][1].update(bufferView=999), "does not hold"),
        (lambda d: d["accessors"][1].update(count=5), "a value for each key"),
        (lambda d: d["nodes"][3].update(children=[1]), "two parents"),
        (lambda d: d["nodes"][3].update(children=[20]), "loop"),
        (lambda d: d["nodes"][3].update(translation="up"), "not glTF"),
        (lambda d: d.update(nodes=[{"children": [n + 1]} for n in range(999)] + [{}]), "deeper"),
    ],
)
def test_damage_is_named(tmp_path, damage, cause):
    document, data = gltf_parts(actor())
    damage(document)
    assert cause in refusal(saved(tmp_path / "a.glb", glb_bytes(document, data)))


def test_json_nested_without_end_is_refused(tmp_path):
    assert "not glTF" in refusal(saved(tmp_path / "a.gltf", '{"extras":' + "[" * 100_000))
