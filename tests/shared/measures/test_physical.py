import mujoco
import numpy as np
import pytest

from mocap2e1.measures.physical import check_physical
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.robot.standing import standing_pose
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain

ROBOT = e1()
ANKLE = JOINT_NAMES.index("l_leg_ankle_pitch_joint")


def simulate(frames, *, height=0.0, disturb=lambda frame, data: None):
    model = scene_model(ROBOT, Terrain())
    data, rows = mujoco.MjData(model), []
    data.qpos = standing_pose(ROBOT)
    data.qpos[2] += height
    for frame in range(frames):
        data.ctrl = ROBOT.default_angles
        disturb(frame, data)
        rows.append((data.qpos.copy(), data.qvel.copy(), data.ctrl.copy()))
        mujoco.mj_step(model, data, 4)
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_standing_is_physical():
    assert check_physical(ROBOT, Terrain(), *simulate(30)) is None


def test_a_hidden_push_is_found_with_its_time():
    def push(frame, data):
        data.xfrc_applied[1, 0] = 60 * (10 <= frame < 15)

    failure = check_physical(ROBOT, Terrain(), *simulate(30, disturb=push))
    assert "replay" in failure.cause
    assert (failure.start, failure.end) == pytest.approx((0.2, 0.3))


def test_sinking_into_the_floor_is_found():
    assert "sinks 8 cm" in check_physical(ROBOT, Terrain(), *simulate(5, height=-0.08)).cause


@pytest.mark.parametrize(("frames", "allowed"), [(20, False), (250, True)])
def test_a_motor_may_overspeed_on_few_frames_only(frames, allowed):
    def flick(frame, data):
        data.ctrl[ANKLE] -= 0.75 * (frame >= 5)

    failure = check_physical(ROBOT, Terrain(), *simulate(frames, height=200, disturb=flick))
    assert failure is None if allowed else "left ankle pitch driven beyond" in failure.cause


def test_no_motor_may_reach_one_and_a_half_times_its_speed():
    def snap(frame, data):
        data.ctrl[ANKLE] -= 3 * (frame == 5)

    failure = check_physical(ROBOT, Terrain(), *simulate(250, height=200, disturb=snap))
    assert "speed limit" in failure.cause
