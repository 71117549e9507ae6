"""The tools' own loaders read our files. Their pins clash with ours, so each runs in a Python of
its own, named by `MJLAB_PYTHON` and `HOLOSOMA_PYTHON`."""

import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap2e1.exchange import export_entry
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, e1
from mocap2e1.robot.kinematics import link_states, velocities

MJLAB = """
import mujoco, numpy as np, torch
from mjlab.entity import Entity, EntityCfg
from mjlab.entity.data import compute_velocity_from_cvel
from mjlab.scripts.csv_to_npz import MotionLoader as CsvLoader
from mjlab.tasks.tracking.mdp.commands import MotionLoader

robot = Entity(EntityCfg(spec_fn=lambda: mujoco.MjSpec.from_file("e1.xml")))
model, bodies = robot.compile(), torch.arange(len(robot.body_names))
data, motion = mujoco.MjData(model), MotionLoader("dance.npz", bodies)
poses, twists = [], []
for t in range(motion.time_step_total):  # the base and the joints, put into mjlab's own model
    data.qpos = np.r_[motion.body_pos_w[t, 0], motion.body_quat_w[t, 0], motion.joint_pos[t]]
    mujoco.mj_kinematics(model, data)
    spin = motion.body_ang_vel_w[t, 0].numpy() @ data.xmat[1].reshape(3, 3)
    data.qvel = np.r_[motion.body_lin_vel_w[t, 0], spin, motion.joint_vel[t]]
    mujoco.mj_forward(model, data)
    state = map(torch.tensor, (data.xpos[1:], data.subtree_com[1:2], data.cvel[1:]))
    twists.append(compute_velocity_from_cvel(*state).numpy())
    poses.append(np.hstack([data.xpos[1:], data.xquat[1:]]))
table = CsvLoader("dance.csv", 30, 50, "cpu")
np.savez(
    "found.npz",
    joints=robot.joint_names,
    simulated=np.dstack([poses, twists]),
    loaded=np.dstack(
        [motion.body_pos_w, motion.body_quat_w, motion.body_lin_vel_w, motion.body_ang_vel_w]
    ),
    csv=np.hstack([table.motion_base_poss, table.motion_base_rots, table.motion_dof_poss]),
)
"""
HOLOSOMA = f"""
import os, numpy as np
from holosoma.managers.command.terms.wbt import MotionLoader

bodies, joints = {list(LINK_NAMES[::-1])}, {list(JOINT_NAMES[::-1])}
motion = MotionLoader(os.path.abspath("dance.npz"), bodies, joints)
keys = ("joint_pos", "joint_vel", "body_pos_w", "body_quat_w", "body_ang_vel_w")
np.savez("found.npz", **{{key: np.array(getattr(motion, key).tolist()) for key in keys}})
"""


def run_in(variable, script, folder):
    if variable not in os.environ:
        pytest.skip(f"needs {variable}, a Python that has the tool installed")
    subprocess.run([os.environ[variable], "-c", script], cwd=folder, check=True)
    return np.load(folder / "found.npz")


def test_mjlab(dance, tmp_path):
    for format in ("mjlab", "mjlab-csv"):
        export_entry(dance, format, tmp_path)
    found = run_in("MJLAB_PYTHON", MJLAB, tmp_path)
    assert tuple(found["joints"]) == JOINT_NAMES
    assert_allclose(found["loaded"], found["simulated"], atol=1e-5)
    assert_allclose(found["csv"], dance.motion.qpos[:100], atol=2e-3)


def test_holosoma(dance, tmp_path):
    export_entry(dance, "holosoma", tmp_path)
    found, qpos = run_in("HOLOSOMA_PYTHON", HOLOSOMA, tmp_path), dance.motion.qpos
    links = link_states(e1(), qpos, qvel := velocities(qpos))
    expected = {
        "joint_pos": qpos[:, 7:],
        "joint_vel": qvel[:, 6:],
        "body_pos_w": links.pos,
        "body_quat_w": links.quat[..., [1, 2, 3, 0]],  # it works in xyzw
        "body_ang_vel_w": links.ang_vel,
    }
    for key, values in expected.items():
        assert_allclose(found[key][:, ::-1], values, atol=1e-5)
