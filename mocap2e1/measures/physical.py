"""Whether a motion is physical: whether the real robot's model can do it, in stock MuJoCo."""

from typing import TYPE_CHECKING, TypeVar

import mujoco
import numpy as np

from mocap2e1.library.entry import Failure
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.robot.names import plain_name
from mocap2e1.scene import TIMESTEP, scene_model
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Floats

if TYPE_CHECKING:
    from torch import Tensor

_Values = TypeVar("_Values", Floats, "Tensor")

POSITION_TOLERANCE = 0.002  # m
ANGLE_TOLERANCE = 0.002  # rad
SPEED_TOLERANCE = 0.01  # m/s, of the base
DEEPEST_SINK = 0.05  # m
OVERSPEED_SHARE = 0.02  # of frames
OVERSPEED_PEAK = 1.5  # times the limit


def check_physical(
    robot: Robot, terrain: Terrain, qpos: Floats, qvel: Floats, ctrl: Floats
) -> Failure | None:
    """Replay each frame from the one before. Return the first rule that is broken, if any.

    The scene itself holds the robot to its ranges and torques. Sinking and speed are checked at
    every physics step, not only at frames.
    """
    model = scene_model(robot, terrain)
    data = mujoco.MjData(model)
    steps, substeps = len(qpos) - 1, round(DT / TIMESTEP)
    strays, sink = np.zeros(steps, bool), np.zeros(steps)
    torque = np.zeros((steps, substeps, model.nu))
    speed = np.zeros((steps, substeps + 1, model.nu))
    miss = np.zeros(model.nv)
    for t in range(steps):
        mujoco.mj_resetData(model, data)
        data.qpos, data.qvel, data.ctrl = qpos[t], qvel[t], ctrl[t]
        speed[t, 0] = data.qvel[6:]
        for k in range(substeps):
            mujoco.mj_step(model, data)
            torque[t, k], speed[t, k + 1] = data.actuator_force, data.qvel[6:]
            sink[t] = max(sink[t], -data.contact.dist.min(initial=0))
        mujoco.mj_differentiatePos(model, miss, 1, data.qpos, np.array(qpos[t + 1], float))
        strays[t] = not (
            np.linalg.norm(miss[:3]) <= POSITION_TOLERANCE
            and max(np.linalg.norm(miss[3:6]), *np.abs(miss[6:])) <= ANGLE_TOLERANCE
            and np.linalg.norm(data.qvel[:3] - qvel[t + 1, :3]) <= SPEED_TOLERANCE
        )
    if strays.any():
        return first_stretch(strays, "a replay does not reach the next frame")
    if sink.max(initial=0) >= DEEPEST_SINK:
        return first_stretch(sink >= DEEPEST_SINK, f"a shape sinks {100 * sink.max():.0f} cm deep")
    driven = np.maximum(driven_speed(torque, speed[:, :-1]), driven_speed(torque, speed[:, 1:]))
    return _overspeed(driven.max(axis=1) / robot.velocity)


def driven_speed(torque: _Values, speed: _Values) -> _Values:
    """Return each joint's speed where its motor drives it, and zero where the motor brakes."""
    return abs(speed) * (torque * speed > 0)


def first_stretch(flags: Bools, cause: str) -> Failure:
    """Return a failure over the first run of flagged frames."""
    start = int(np.argmax(flags))
    length = int(np.argmin(np.append(flags[start:], False)))
    return Failure(start * DT, (start + length) * DT, cause)


def _overspeed(use: Floats) -> Failure | None:
    """Judge (T, 23) driven speeds, as shares of their limits."""
    too_fast = use > OVERSPEED_PEAK
    if not too_fast.any() and np.sum(use.max(axis=1) > 1) > OVERSPEED_SHARE * len(use):
        too_fast = use > 1
    if not too_fast.any():
        return None
    joint = int(np.argmax(too_fast.sum(axis=0)))
    cause = f"{plain_name(JOINT_NAMES[joint])} driven beyond its speed limit"
    return first_stretch(too_fast[:, joint], cause)
