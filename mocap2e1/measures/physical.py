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
    miss, velocity, torque, sink = _replay(scene_model(robot, terrain), qpos, qvel, ctrl)
    strays = ~(
        (np.linalg.norm(miss[:, :3], axis=1) <= POSITION_TOLERANCE)
        & (np.linalg.norm(miss[:, 3:6], axis=1) <= ANGLE_TOLERANCE)
        & (np.abs(miss[:, 6:]).max(axis=1) <= ANGLE_TOLERANCE)
        & (np.linalg.norm(velocity[:, -1, :3] - qvel[1:, :3], axis=1) <= SPEED_TOLERANCE)
    )
    if strays.any():
        return first_stretch(strays, "a replay does not reach the next frame")
    if sink.max(initial=0) >= DEEPEST_SINK:
        return first_stretch(sink >= DEEPEST_SINK, f"a shape sinks {100 * sink.max():.0f} cm deep")
    speed = velocity[..., 6:]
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


def _replay(
    model: mujoco.MjModel, qpos: Floats, qvel: Floats, ctrl: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return for each step its miss, its physics steps' velocities and torques, and its sinking."""
    data, steps, substeps = mujoco.MjData(model), len(qpos) - 1, round(DT / TIMESTEP)
    miss, sink = np.zeros((steps, model.nv)), np.zeros(steps)
    torque = np.zeros((steps, substeps, model.nu))
    velocity = np.repeat(np.array(qvel[:-1, None], float), substeps + 1, axis=1)
    for t, goal in enumerate(np.array(qpos[1:], float, order="C")):
        mujoco.mj_resetData(model, data)
        data.qpos, data.qvel, data.ctrl = qpos[t], qvel[t], ctrl[t]
        distances = [0.0]
        for k in range(substeps):
            mujoco.mj_step(model, data)
            torque[t, k], velocity[t, k + 1] = data.actuator_force, data.qvel
            distances += data.contact.dist.tolist()
        sink[t] = -min(distances)
        mujoco.mj_differentiatePos(model, miss[t], 1, data.qpos, goal)
    return miss, velocity, torque, sink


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
