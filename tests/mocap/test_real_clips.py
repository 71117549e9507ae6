import numpy as np
import pytest

from mocap2e1.human import JOINTS
from mocap2e1.mocap import CLIP_SUFFIXES

from .builders import error, read, saved, trc_text

LEGS = [index for index, joint in enumerate(JOINTS) if joint[2:] in ("hip", "knee", "ankle", "toe")]


def needed_options(path):
    if path.parent.name == "holosoma":
        return {"fps": 120, "skeleton": path.with_name("climb_joints.txt")}
    return {"fps": 30} if path.suffix == ".pt" else {}


def test_every_clip_gives_an_upright_adult_on_the_floor_for_as_long_as_it_lasts(shared, clips):
    rows = [row.split("\t") for row in (shared / "mocap/MANIFEST.tsv").read_text().splitlines()]
    rows = [row for row in rows if row[0].endswith(CLIP_SUFFIXES)]
    assert len(rows) > 60
    for name, *_, frames, fps, _ in rows:
        clip = read(clips / name, **needed_options(clips / name))
        at = clip.motion.joint
        duration = (int(frames) - 1) / float(fps)
        assert clip.start + clip.motion.duration == pytest.approx(duration, abs=0.055), name
        assert 0.3 < np.linalg.norm(at("l_hip") - at("l_knee"), axis=1).mean() < 0.5, name
        assert np.quantile(at("neck")[:, 2] - at("l_ankle")[:, 2], 0.9) > 0.9, name
        assert -0.05 < np.minimum(at("l_toe"), at("r_toe"))[:, 2].min() < 0.07, name
        assert np.abs(np.diff(clip.motion.positions, 2, axis=0)).max() < 0.16, name
        assert clip.decisions["skeleton"].startswith(("from the names", "joint centres")), name
        assert clip.decisions["axes"].startswith("right-handed"), name


def test_one_take_reads_alike_from_amc_and_bvh(clips):
    amc = read(clips / "formats/asf_amc/02_01.amc")
    bvh = read(clips / "formats/bvh/cmu_motionbuilder_02_01.bvh")
    assert error(bvh, amc.motion.positions, LEGS) < 0.001


def test_one_take_reads_alike_from_fbx_and_bvh(clips):
    bvh = read(clips / "formats/bvh/brekel_kinect.bvh")
    assert error(read(clips / "formats/fbx/brekel_kinect.fbx"), bvh.motion.positions[:-1]) < 0.03


def test_smpl_without_a_body_model_follows_the_markers_that_it_was_fitted_to(clips, tmp_path):
    path = clips / "formats/smpl/dmpl_sample.npz"
    fields = np.load(path)
    text = trc_text(fields["marker_labels"].astype(str), 1000 * fields["marker_data"], 120)
    ours, theirs = read(path).motion, read(saved(tmp_path / "a.trc", text)).motion
    offsets = ours.positions[: len(theirs)] - theirs.positions
    offsets -= offsets.mean(axis=(0, 1))
    assert np.linalg.norm(offsets, axis=2).mean() < 0.05
