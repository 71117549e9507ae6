import subprocess
import sys

from numpy.testing import assert_array_equal

from mocap2e1.exchange import export_entry
from mocap2e1.exchange.mujoco import read_mujoco
from mocap2e1.library import Library

REPLAY = """
import sys
import mujoco, numpy as np

model, motion = mujoco.MjModel.from_xml_path("scene.xml"), np.load("motion.npz")
assert (model.nq, model.nv, model.nu) == (30, 29, 23) and model.actuator_forcelimited.all()
assert model.opt.timestep <= 0.005
qpos, qvel, ctrl = motion["qpos"], motion["qvel"], motion["ctrl"]
for t in range(len(qpos) - 1):
    data = mujoco.MjData(model)
    data.qpos, data.qvel, data.ctrl = qpos[t], qvel[t], ctrl[t]
    mujoco.mj_step(model, data, nstep=round(1 / motion["fps"] / model.opt.timestep))
    assert np.abs(data.qpos - qpos[t + 1]).max() < 0.001
    assert np.linalg.norm(data.qvel[:3] - qvel[t + 1, :3]) < 0.01
assert "mocap2e1" not in sys.modules
print(t + 1)
"""


def test_stock_mujoco_alone_replays_a_stored_rollout(physical_entry, tmp_path):
    library = Library.create(tmp_path / "library")
    folder = export_entry(library.load(library.add(physical_entry)), "mujoco", tmp_path)
    assert subprocess.check_output([sys.executable, "-c", REPLAY], cwd=folder) == b"30\n"


def test_a_folder_reads_back_whole(physical_entry, tmp_path):
    back = read_mujoco(export_entry(physical_entry, "mujoco", tmp_path))
    assert back.robot == physical_entry.robot
    assert_array_equal(back.terrain.solids[0].vertices, physical_entry.terrain.solids[0].vertices)
    assert_array_equal(back.motion.height_scan, physical_entry.refined.height_scan)


def test_the_kinematic_motion_has_poses_alone(physical_entry, tmp_path):
    back = read_mujoco(export_entry(physical_entry, "mujoco", tmp_path, retargeted=True))
    assert list(back.motion.arrays()) == ["qpos"]
