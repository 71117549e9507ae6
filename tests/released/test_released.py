"""What a release has stored opens whole in every later one.

Each `version-N` folder was written by the first release with that format, and is never rewritten:
a library of two synthetic clips, a run of a few updates on it, and that run's export.
"""

import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

from mocap2e1.library import Library
from mocap2e1.library.folder import MARKER_CONTENT
from mocap2e1.measures.physical import check_physical
from mocap2e1.train import export_policy
from mocap2e1.train.deploy.onnx_export import VERSION as POLICY_VERSION
from mocap2e1.train.deploy.run_policy import Controller
from mocap2e1.train.run import VERSION as RUN_VERSION
from mocap2e1.train.run import read_record

HERE = Path(__file__).parent
VERSIONS = range(1, max(json.loads(MARKER_CONTENT)["version"], RUN_VERSION, POLICY_VERSION) + 1)


@pytest.fixture(params=VERSIONS)
def stored(request, tmp_path):
    return shutil.copytree(HERE / f"version-{request.param}", tmp_path / "stored")


def as_stored(value, original):
    """Return a value as JSON has it, less any keys that were added since the original."""
    value = json.loads(msgspec.json.encode(value))
    if isinstance(original, dict):
        return {key: as_stored(value[key], original[key]) for key in original}
    return value


@pytest.mark.parametrize("name", ["walk", "step-up"])
def test_an_entry_keeps_every_label_and_array(stored, name):
    labels = json.loads((stored / "library" / name / "entry.json").read_text())
    with np.load(*(stored / "library" / name).glob("motion-*.npz")) as file:
        arrays = dict(file)
    library = Library.open(stored / "library")
    assert as_stored(library.summary(name), labels) == labels

    entry, robot = library.load(name), json.loads(arrays.pop("robot").tobytes())
    assert as_stored(entry.robot, robot) == robot
    solids = [solid.vertices for solid in entry.terrain.solids]
    opened = {
        "human": entry.human.positions,
        "contacts": entry.contacts.touching,
        "retargeted_qpos": entry.retargeted.qpos,
        "terrain_vertices": np.concatenate([np.empty((0, 3)), *solids]),
        "terrain_counts": list(map(len, solids)),
    } | {f"refined_{key}": array for key, array in entry.motion.arrays().items()}
    for key, array in arrays.items():
        np.testing.assert_array_equal(opened[key], array, err_msg=key)


def test_a_rollout_is_still_physical(stored):
    entry = Library.open(stored / "library").load("walk")
    states = (entry.refined.qpos, entry.refined.qvel, entry.refined.ctrl)
    assert check_physical(entry.robot, entry.terrain, *states) is None


def test_a_run_keeps_its_settings_and_goes_on(command, stored):
    before = json.loads((stored / "run/run.json").read_text())
    assert as_stored(read_record(stored / "run"), before) == before
    words = ("-o", stored / "run", "--resume", "--minutes", 1e-6)
    assert command("train", stored / "library", *words).status == 0
    assert read_record(stored / "run").steps == 2 * before["steps"]


def test_a_run_gives_the_targets_that_its_export_did(stored):
    then, now = map(
        Controller, (stored / "policy.onnx", export_policy(stored / "run", stored / "e"))
    )
    rng = np.random.default_rng(0)
    for _ in range(10):
        sensors = {name: rng.normal(0, 0.3, 3) for name in ("command", "angular_velocity")} | {
            "gravity": [0, 0, -1],
            "joint_pos": rng.normal(then.spec["default_joint_pos"], 0.1),
            "joint_vel": rng.normal(0, 1, 23),
            "depth": rng.uniform(0.3, 3, (24, 24)),
        }
        np.testing.assert_allclose(now(**sensors), then(**sensors), atol=1e-5)
