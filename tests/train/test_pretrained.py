"""The shipped policy, in evaluation and as it is deployed."""

import json
import os
import re
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import onnxruntime
import pytest
import torch

from mocap2e1.exchange.mujoco import read_mujoco
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train import evaluate, export_policy
from mocap2e1.train import walkers as senses
from mocap2e1.train.policy import Policy

BAND = '<geom type="box" pos="2.25 0 0.2" size="0.25 1.5 0.2"/>'


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return export_policy("pretrained", tmp_path_factory.mktemp("onnx")).parent


@pytest.mark.parametrize(
    ("course", "least"), [("low", 14), ("mid", 14), ("high", 12), ("top", 10), ("steering", 13)]
)
def test_it_passes(course, least):
    assert evaluate("pretrained", course, episodes=16, seed=7).successes >= least


def test_eval_takes_a_course_file_and_cautious_limits_and_draws_its_figure(command, tmp_path):
    (tmp_path / "course.toml").write_text("[[obstacle]]\nheight = 0.6")
    words = ("--terrain", tmp_path / "course.toml", "--limits", "training", "--episodes", 3)
    outputs = ("--figure", tmp_path / "a.svg", "--record", tmp_path)
    assert command("eval", "pretrained", *words, *outputs).status == 0
    episode = read_mujoco(tmp_path / "episode_0000")
    assert np.array_equal(episode.robot.effort, e1("training").effort)
    assert episode.terrain.packed.bounds[0, 1, 2] == pytest.approx(0.6)
    assert re.search("[1-6] hands", (tmp_path / "a.svg").read_text())


def test_the_export_is_three_files_that_describe_the_robot(exported):
    assert sorted(file.name for file in exported.iterdir()) == [
        "policy.onnx",
        "run_policy.py",
        "scene.xml",
    ]
    assert not re.search(
        "import.*(mocap2e1|torch)|from (mocap2e1|torch)", (exported / "run_policy.py").read_text()
    )
    model = onnxruntime.InferenceSession(exported / "policy.onnx")
    spec = {k: json.loads(v) for k, v in model.get_modelmeta().custom_metadata_map.items()}
    assert spec["joint_names"] == list(JOINT_NAMES) and spec["control_rate"] == 50
    assert np.array_equal(np.transpose([spec["kp"], spec["kd"]]), e1().gains)
    assert list(spec["inputs"]) == [node.name for node in model.get_inputs()]
    assert b"critic" not in (exported / "policy.onnx").read_bytes()


def test_onnx_gives_the_targets_that_training_does(exported, monkeypatch):
    monkeypatch.setattr(senses, "_SENSOR_NOISE", 0)
    policy, model = (
        Policy.load("pretrained"),
        onnxruntime.InferenceSession(exported / "policy.onnx"),
    )
    sim = Simulation(e1(), Terrain((Solid.block((1.2, 0), (0.5, 3, 0.6)),)), 1)
    walkers, command = senses.Walkers(sim, policy.perception), torch.tensor([[0.8, 0, 0]])
    walkers.start(torch.arange(1), as_tensor(standing_pose(e1()))[None], torch.zeros(1, 29))
    memory = np.zeros(model.get_inputs()[-1].shape, "float32")
    for _ in range(150):
        state, depth = sim.state, walkers.picture.numpy()
        inputs = {
            "command": command,
            "angular_velocity": state.qvel[:, 3:6],
            "gravity": -senses.rotations.matrix(state.base_quat)[:, 2],
            "joint_pos": state.joint_pos,
            "joint_vel": state.joint_vel,
            "depth": np.where(depth > 0.3001, depth, np.nan),
            "memory": memory,
        }
        targets, memory = model.run(None, {k: np.asarray(v) for k, v in inputs.items()})
        walkers.step(policy(walkers.observe(command)))
        np.testing.assert_allclose(targets, sim.ctrl, atol=2e-3)
        memory[:, :23] = walkers.action  # or rounding would feed back in one of the two only


def run_policy(folder, *words):
    environment = {name: value for name, value in os.environ.items() if name != "MUJOCO_GL"}
    line = [sys.executable, "run_policy.py", "policy.onnx", *map(str, words)]
    return subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.skipif(not find_library("OSMesa") and not os.environ.get("CI"), reason="needs OSMesa")
def test_the_runner_crosses_a_band_from_rendered_depth(exported, tmp_path):
    scene = (exported / "scene.xml").read_text().replace("<worldbody>", f"<worldbody>{BAND}")
    (tmp_path / "band.xml").write_text(scene)
    words = (tmp_path / "band.xml", "--seconds", 9, "--record", tmp_path / "out")
    tries = (run_policy(exported, *words, "--speed", speed) for speed in (0.8, 0.9, 1.0))
    assert any(result.returncode == 0 for result in tries)
    episode = read_mujoco(tmp_path / "out")
    np.testing.assert_allclose(episode.terrain.packed.bounds, [[(2, -1.5, 0), (2.5, 1.5, 0.4)]])
    assert episode.motion.qpos[-1, 0] > 3 and episode.motion.qpos[:, 2].max() > 1


def test_the_runner_gives_one_line_for_a_missing_scene(exported):
    result = run_policy(exported, "nowhere.xml")
    assert result.returncode == 1 and "nowhere.xml" in result.stderr
    assert "Traceback" not in result.stderr
