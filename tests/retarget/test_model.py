"""Pinocchio and MuJoCo hold the same robot, whatever its base does."""

import mujoco
import numpy as np
import pinocchio as pin
import pytest

from mocap2e1.retarget.equations import changes, stepped
from mocap2e1.retarget.model import (
    drives,
    kinematics,
    pinocchio_model,
    pose_to_pinocchio,
    velocity_to_pinocchio,
)
from mocap2e1.robot import LINK_NAMES, e1
from mocap2e1.robot.names import TORSO
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain

ROBOT = e1()
MODEL = scene_model(ROBOT, Terrain())


@pytest.fixture(params=range(4))
def state(request):
    """MuJoCo's data at a random pose and velocity: a yawed, pitched and moving base."""
    random, data = np.random.default_rng(request.param), mujoco.MjData(MODEL)
    quat = random.normal(size=4)
    data.qpos = [
        *random.normal(size=3),
        *quat / np.linalg.norm(quat),
        *random.uniform(*ROBOT.ranges.T),
    ]
    data.qvel = random.normal(size=29)
    mujoco.mj_forward(MODEL, data)
    return data


def test_links_are_in_the_same_places_and_move_alike(state):
    model = pinocchio_model(ROBOT)
    data = model.createData()
    velocity = velocity_to_pinocchio(state.qpos, state.qvel)
    pin.forwardKinematics(model, data, pose_to_pinocchio(state.qpos), velocity)
    pin.updateFramePlacements(model, data)
    for name in LINK_NAMES:
        frame, body, twist = model.getFrameId(name), state.body(name), np.empty(6)
        mujoco.mj_objectVelocity(MODEL, state, mujoco.mjtObj.mjOBJ_XBODY, body.id, twist, 0)
        ours = pin.getFrameVelocity(model, data, frame, pin.LOCAL_WORLD_ALIGNED)
        assert data.oMf[frame].translation == pytest.approx(body.xpos, abs=1e-7)
        assert data.oMf[frame].rotation.ravel() == pytest.approx(body.xmat, abs=1e-7)
        assert [*ours.angular, *ours.linear] == pytest.approx(twist, abs=1e-6)


def test_the_mass_matrices_agree(state):
    model = pinocchio_model(ROBOT)
    ours = pin.crba(model, model.createData(), pose_to_pinocchio(state.qpos))
    change = velocity_to_pinocchio(np.tile(state.qpos, (29, 1)), np.eye(29)).T
    theirs = np.empty((29, 29))
    for column, unit in zip(theirs, np.eye(29), strict=True):
        mujoco.mj_mulM(MODEL, state, column, unit)
    np.testing.assert_allclose(change.T @ ours @ change, theirs, atol=1e-6)


def test_the_batched_kinematics_and_jacobians_are_mujocos(state):
    found = kinematics(ROBOT, state.qpos[None])
    linear, angular = np.empty((2, 3, 29))
    for link, name in enumerate(LINK_NAMES):
        mujoco.mj_jac(MODEL, state, linear, angular, np.zeros(3), link + 1)
        ours = found.jacobian[0] * drives(ROBOT)[link]
        np.testing.assert_allclose(ours, np.vstack([linear, angular]), atol=1e-7)
        if name != TORSO:  # which has no joint of its own
            assert found.origin([link]).ravel() == pytest.approx(state.xpos[link + 1], abs=1e-7)
            assert found.rotation([link]).ravel() == pytest.approx(state.xmat[link + 1], abs=1e-7)
    mujoco.mj_jacSubtreeCom(MODEL, state, linear, 1)
    assert found.com[0] == pytest.approx(state.subtree_com[1], abs=1e-7)
    np.testing.assert_allclose(found.com_jacobian[0], linear, atol=1e-7)


def test_a_step_is_mujocos_integration(state):
    step, theirs = 1e-3 * state.qvel, state.qpos.copy()
    mujoco.mj_integratePos(MODEL, theirs, step, 1.0)
    assert stepped(state.qpos[None], step[None])[0] == pytest.approx(theirs, abs=1e-8)
    assert changes(np.stack([state.qpos, theirs]))[0] == pytest.approx(step, abs=1e-8)
