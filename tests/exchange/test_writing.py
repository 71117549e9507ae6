"""Each file is taken apart as its own tool would, and checked against MuJoCo's kinematics.

Velocities are checked against differences of the positions that they belong to.
"""

import json
import pickle
import pickletools
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from mocap2e1.errors import UserError
from mocap2e1.exchange import export_entry
from mocap2e1.exchange.layout import isaac_layout, mujoco_layout
from mocap2e1.robot import e1
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain

MODEL = scene_model(e1(), Terrain())
JOINTS = [MODEL.joint(index).name for index in range(1, MODEL.njnt)]
BODIES = [MODEL.body(index).name for index in range(1, MODEL.nbody)]
INNER = slice(1, -1)


def forward(position, wxyz, joints, angles, bodies):
    """Return the bodies' origins, quaternions and centres of mass."""
    data, found = mujoco.MjData(MODEL), []
    ids = [MODEL.body(name).id for name in bodies]
    for frame in range(len(position)):
        data.qpos[:3], data.qpos[3:7] = position[frame], wxyz[frame]
        for name, angle in zip(joints, angles[frame], strict=True):
            if name == "waist_roll_joint":
                assert angle == 0
            else:
                data.joint(name).qpos = angle
        mujoco.mj_kinematics(MODEL, data)
        centres = data.xipos.copy()
        if "waist_roll_link" not in bodies:
            pair = [MODEL.body(f"waist_{part}_link").id for part in ("yaw", "roll")]
            centres[pair[0]] = np.average(centres[pair], axis=0, weights=MODEL.body_mass[pair])
        found.append((data.xpos[ids], data.xquat[ids], centres[ids]))
    return map(np.array, zip(*found, strict=True))


def rotation(wxyz):
    return Rotation.from_quat(wxyz, scalar_first=True)


def speed(values):
    return (values[2:] - values[:-2]) * 25


def spin(wxyz):
    return (rotation(wxyz[2:]) * rotation(wxyz[:-2]).inv()).as_rotvec() * 25


def check_bodies(file, qpos, joints, bodies, *, at_com):
    origins, quats, centres = forward(qpos[:, :3], qpos[:, 3:7], joints, qpos[:, 7:], bodies)
    assert_allclose(file["body_pos_w"], origins, atol=1e-5)
    assert_allclose(file["body_quat_w"], quats, atol=1e-5)
    assert_allclose(file["body_lin_vel_w"][INNER], speed(centres if at_com else origins), atol=4e-3)
    assert_allclose(file["body_ang_vel_w"][INNER], spin(quats), atol=0.01)


def test_orders_are_the_vendors(shared):
    orders = json.loads((shared / "e1/e1_facts.json").read_text())["vendor_joint_orders"]
    for count in (23, 24):
        assert list(mujoco_layout(count == 24).joints) == orders[f"tree_{count}"]
        assert list(isaac_layout(count == 24).joints) == orders[f"isaac_{count}"]


@pytest.mark.parametrize(
    ("waist_roll", "sixth"), [(False, "l_arm_shoulder_pitch_link"), (True, "waist_roll_link")]
)
def test_noetix_mimic(dance, tmp_path, waist_roll, sixth):
    file = dict(np.load(export_entry(dance, "noetix-mimic", tmp_path, waist_roll=waist_roll)))
    joints = file["joint_names"].tolist()
    bodies = ["base_link", *(name.replace("_joint", "_link") for name in joints)]
    assert file["body_names"].tolist() == bodies and len(joints) == 23 + waist_roll
    assert bodies[1:4] == ["l_leg_hip_yaw_link", "r_leg_hip_yaw_link", "waist_yaw_link"]
    assert bodies[6] == sixth
    assert file["fps"].tolist() == [50] and file["joint_pos"].dtype == np.float32
    qpos = dance.motion.qpos
    assert_allclose(file["joint_pos"][:, [joints.index(j) for j in JOINTS]], qpos[:, 7:], atol=1e-6)
    assert_allclose(file["joint_vel"][INNER], speed(file["joint_pos"]), atol=1e-4)
    check_bodies(file, np.hstack([qpos[:, :7], file["joint_pos"]]), joints, bodies, at_com=True)


def test_mjlab_follows_the_model_that_is_written_beside_it(dance, tmp_path):
    file = dict(np.load(export_entry(dance, "mjlab", tmp_path)))
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "e1.xml"))
    assert [model.body(i).name for i in range(1, model.nbody)] == file["body_names"].tolist()
    assert [model.joint(i).name for i in range(1, model.njnt)] == file["joint_names"].tolist()
    assert model.body_geomnum[0] == 0 and file["fps"].dtype == np.float64
    assert_allclose(file["joint_pos"], dance.motion.qpos[:, 7:], atol=1e-6)
    assert_allclose(file["joint_vel"][INNER], speed(file["joint_pos"]), atol=1e-4)
    check_bodies(file, dance.motion.qpos, JOINTS, BODIES, at_com=False)


def test_holosoma_has_the_world_body_and_base_velocities_in_world_axes(dance, tmp_path):
    file, qpos = dict(np.load(export_entry(dance, "holosoma", tmp_path))), dance.motion.qpos
    assert file["body_names"].tolist() == ["world", *BODIES]
    assert file["joint_names"].tolist() == JOINTS
    assert_allclose(file["joint_pos"], qpos, atol=1e-12)
    expected = np.hstack([speed(qpos[:, :3]), spin(qpos[:, 3:7]), speed(qpos[:, 7:])])
    assert_allclose(file["joint_vel"][INNER], expected, atol=2e-3)
    check_bodies(file, qpos, JOINTS, ["world", *BODIES], at_com=True)


def test_noetix_amp(dance, tmp_path):
    file, qpos = (
        json.loads(export_entry(dance, "noetix-amp", tmp_path).read_text()),
        dance.motion.qpos,
    )
    rows, bodies = np.array(file["Frames"]), [name for name in BODIES if name != "waist_roll_link"]
    assert (file["FrameDuration"], file["MotionWeight"], rows.shape) == (0.02, 1, (101, 133))
    assert (file["JointNames"], file["KeyPosNames"]) == (JOINTS, bodies)
    assert_allclose(rows[:, [0, 1, 2, 6, 3, 4, 5, *range(7, 30)]], qpos, atol=1e-7)
    origins, _, _ = forward(qpos[:, :3], qpos[:, 3:7], JOINTS, qpos[:, 7:], bodies)
    assert_allclose(rows[:, 30:102].reshape(-1, 24, 3), origins - qpos[:, None, :3], atol=1e-6)
    to_base = rotation(qpos[INNER, 3:7]).inv()
    assert_allclose(rows[INNER, 102:105], to_base.apply(speed(qpos[:, :3])), atol=1e-6)
    assert_allclose(rows[INNER, 105:108], to_base.apply(spin(qpos[:, 3:7])), atol=2e-3)
    assert_allclose(rows[INNER, 108:131], speed(qpos[:, 7:]), atol=1e-6)


def test_amp_contacts_are_left_then_right_and_count_obstacles(make_entry, tmp_path):
    entry = make_entry(height=0.3)
    entry.retargeted.qpos[:, 7 + JOINTS.index("r_leg_hip_pitch_joint")] = -1.0
    rows = np.array(json.loads(export_entry(entry, "noetix-amp", tmp_path).read_text())["Frames"])
    assert rows[[0, 55, 100], 131:].tolist() == [[1, 0]] * 3


@pytest.mark.parametrize(("format", "width"), [("noetix-csv", 31), ("mjlab-csv", 30)])
def test_a_csv_is_at_30_fps_with_an_xyzw_quaternion(dance, tmp_path, format, width):
    rows = np.loadtxt(export_entry(dance, format, tmp_path), delimiter=",")
    assert rows.shape == (61, width)
    if width == 31:
        assert not rows[:, 20].any()
        rows = np.delete(rows, 20, axis=1)
    assert_allclose(
        rows[::3, [0, 1, 2, 6, 3, 4, 5, *range(7, 30)]], dance.motion.qpos[::5], atol=1e-7
    )
    assert_allclose(rows[:, 0], 0.8 * np.arange(61) / 30, atol=1e-7)


def test_gmr(dance, tmp_path):
    content, qpos = export_entry(dance, "gmr", tmp_path).read_bytes(), dance.motion.qpos
    file = pickle.loads(content)
    assert (file["fps"], file["link_body_list"]) == (50, BODIES)
    assert_allclose(
        np.hstack([file["root_pos"], file["dof_pos"]]), np.delete(qpos, [3, 4, 5, 6], 1)
    )
    assert_allclose(
        Rotation.from_quat(file["root_rot"]).as_matrix(),
        rotation(qpos[:, 3:7]).as_matrix(),
        atol=1e-12,
    )
    local, _, _ = forward(np.zeros((101, 3)), [(1, 0, 0, 0)] * 101, JOINTS, qpos[:, 7:], BODIES)
    assert_allclose(file["local_body_pos"], local, atol=1e-6)
    modules = {
        name.split()[0] for op, name, _ in pickletools.genops(content) if op.name == "GLOBAL"
    }
    assert modules == {"numpy", "numpy.core.multiarray"}  # which NumPy 1 has too


def test_a_rollout_keeps_its_simulated_velocities(physical_entry, tmp_path):
    file = np.load(export_entry(physical_entry, "mjlab", tmp_path))
    assert_allclose(file["joint_vel"], physical_entry.refined.qvel[:, 6:], atol=1e-6)


def test_another_rate_keeps_the_duration_and_the_speed(dance, tmp_path):
    file = np.load(export_entry(replace(dance, name="fast"), "mjlab", tmp_path, fps=120))
    assert (file["fps"][0], len(file["joint_pos"])) == (120, 241)
    assert_allclose(file["body_lin_vel_w"][:, 0, 0], 0.8, atol=1e-5)
    with pytest.raises(UserError, match="always has 50"):
        export_entry(dance, "mujoco", tmp_path, fps=30)
