import json

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, e1
from mocap2e1.robot.kinematics import link_states, velocities
from mocap2e1.robot.standing import standing_pose
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT

MODEL = scene_model(e1(), Terrain())


@pytest.fixture(scope="module")
def facts(shared):
    return json.loads((shared / "e1/e1_facts.json").read_text())


def random_state(seed):
    rng = np.random.default_rng(seed)
    quat = rng.normal(size=4)
    qpos = np.r_[rng.normal(size=3), quat / np.linalg.norm(quat), rng.uniform(*e1().ranges.T)]
    return qpos, rng.normal(size=29)


def rotation(quat):
    return Rotation.from_quat(quat, scalar_first=True)


def test_stands_on_its_soles_with_nothing_else_touching():
    data = mujoco.MjData(MODEL)
    data.qpos = standing_pose(e1())
    assert data.qpos[2] == pytest.approx(0.7758, abs=1e-4)
    data.qpos[2] -= 1e-4
    mujoco.mj_forward(MODEL, data)
    touching = {MODEL.geom(geom).name for geom in data.contact.geom.ravel()}
    assert touching == {"floor", "l_foot", "r_foot"}


def test_hands_collide_with_the_body():
    data = mujoco.MjData(MODEL)
    data.qpos = standing_pose(e1())
    for joint, angle in (("shoulder_yaw", -1.9), ("elbow_pitch", -1.6), ("shoulder_roll", 0)):
        data.joint(f"l_arm_{joint}_joint").qpos = angle
    mujoco.mj_forward(MODEL, data)
    assert "torso" in {MODEL.geom(geom).name for geom in data.contact.geom.ravel()}


@given(st.integers(0, 2**32))
def test_link_states_agree_with_mujoco(seed):
    data = mujoco.MjData(MODEL)
    data.qpos, data.qvel = random_state(seed)
    mujoco.mj_forward(MODEL, data)
    links = link_states(e1(), data.qpos[None], data.qvel[None])
    twist = np.empty(6)
    for index, name in enumerate(LINK_NAMES):
        body = data.body(name)
        mujoco.mj_objectVelocity(MODEL, data, mujoco.mjtObj.mjOBJ_XBODY, body.id, twist, 0)
        np.testing.assert_allclose(links.pos[0, index], body.xpos, atol=1e-7)
        assert abs(links.quat[0, index] @ body.xquat) == pytest.approx(1)
        np.testing.assert_allclose(links.ang_vel[0, index], twist[:3], atol=1e-6)
        np.testing.assert_allclose(links.lin_vel[0, index], twist[3:], atol=1e-6)


@given(st.integers(0, 2**32))
def test_velocities_undo_mujocos_integration_whatever_the_quaternions_sign(seed):
    qpos, qvel = random_state(seed)
    frames = np.tile(qpos, (4, 1))
    for step, frame in enumerate(frames):
        mujoco.mj_integratePos(MODEL, frame, qvel, step * DT)
    frames[2, 3:7] *= -1
    np.testing.assert_allclose(velocities(frames), np.tile(qvel, (4, 1)), atol=1e-8)


def test_links_match_the_fact_sheet(facts):
    assert set(LINK_NAMES) == set(facts["links"])
    for name, link in facts["links"].items():
        body = MODEL.body(name)
        xx, yy, zz, xy, xz, yz = link["inertia"]
        axes = rotation(body.iquat).as_matrix()
        inertia = axes @ np.diag(body.inertia) @ axes.T
        assert body.mass[0] == pytest.approx(link["mass"])
        np.testing.assert_allclose(body.ipos, link["com"], atol=1e-6)
        np.testing.assert_allclose(inertia, [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]], atol=1e-7)


def test_hull_matches_the_fact_sheet(facts):
    for name, link in facts["links"].items():
        for shape in link["collision"]:
            geom = MODEL.geom(shape["name"])
            full = np.array([2, 2, 2] if shape["type"] == "box" else [1, 2, 0]) * geom.size
            assert MODEL.body(geom.bodyid[0]).name == name
            assert geom.contype[0] and geom.conaffinity[0]
            np.testing.assert_allclose(full[: len(shape["size"])], shape["size"])
            np.testing.assert_allclose(geom.pos, shape["xyz"])
            z_axis = Rotation.from_euler("xyz", shape["rpy"]).apply([0, 0, 1])
            assert abs(rotation(geom.quat).apply([0, 0, 1]) @ z_axis) == pytest.approx(1)


@pytest.mark.parametrize(("limits", "suffix"), [("highest", ""), ("training", "_training")])
def test_joints_match_the_fact_sheet(facts, limits, suffix):
    assert list(JOINT_NAMES) == facts["vendor_joint_orders"]["tree_23"]
    robot = e1(limits)
    model = scene_model(robot, Terrain())
    for fact in facts["joints"]:
        body = model.body(fact["child"])
        np.testing.assert_allclose(body.pos, fact["xyz"])
        assert rotation(body.quat).approx_equal(Rotation.from_euler("xyz", fact["rpy"]), atol=1e-6)
        if fact["locked"]:
            continue
        joint, motor = model.joint(fact["name"]), model.actuator(fact["name"])
        effort = min(fact["effort" + suffix], 70 if "ankle" in fact["name"] else np.inf)
        assert list(joint.axis) == fact["axis"]
        assert list(joint.range) == [fact["lower"], fact["upper"]]
        assert joint.armature[0] == pytest.approx(fact["armature"])
        assert list(motor.forcerange) == [-effort, effort]
        assert motor.gainprm[0] <= 300
        assert robot.velocity[motor.id] == fact["velocity" + suffix]
        assert robot.default_angles[motor.id] == fact["default"]


def test_the_vendors_policy_walks_our_model(shared, facts):
    import onnxruntime

    spec = facts["walking_policy"]
    policy = onnxruntime.InferenceSession(shared / "e1" / spec["file"])
    model = scene_model(e1(), Terrain())
    model.opt.timestep = 0.002
    for fact in facts["joints"]:
        if not fact["locked"]:
            motor = model.actuator(fact["name"])
            motor.gainprm[0], motor.biasprm[1:3] = fact["kp"], (-fact["kp"], -fact["kd"])
    legs = np.array([JOINT_NAMES.index(name) for name in spec["joint_order"]])
    data = mujoco.MjData(model)
    data.qpos, data.ctrl = standing_pose(e1()), e1().default_angles
    action, history, path = np.zeros(12), [], []
    for _ in range(301):
        path.append(data.qpos[:3].copy())
        gravity = rotation(data.qpos[3:7]).inv().apply([0, 0, -1])
        angles = data.qpos[7 + legs] - spec["default"]
        frame = np.r_[1, 0, 0, data.qvel[3:6], gravity, angles, data.qvel[6 + legs], action]
        history = [*history[1:], frame] if history else [frame] * 5
        action = policy.run(None, {"obs": np.float32(np.ravel(history))[None]})[0][0]
        data.ctrl[legs] = spec["default"] + np.multiply(spec["action_scale"], action)
        mujoco.mj_step(model, data, 10)
    assert np.linalg.norm((path[300] - path[100])[:2]) / 4 > 0.85
    assert min(point[2] for point in path) > 0.7
