"""A first guess at every pose, made from the person's limb directions alone."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.retarget.vectors import blurred, dot, quat_path, upright_frames
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.units import Floats, Ints

_PITCH_CHOICES = 37
_STRIDE = 4  # frames between those for which a shoulder's pitch is searched


def trunk_frames(human: HumanMotion, girdle: str) -> Floats:
    """Return the (T, 3, 3) axes of a rigid trunk, facing as the "hip" or "shoulder" girdle does."""
    sideways = human.joint(f"l_{girdle}") - human.joint(f"r_{girdle}")
    return upright_frames(human.joint("neck") - human.joint("pelvis"), sideways)


def seed_poses(robot: Robot, human: HumanMotion, hips: Floats, hips_in_base: Floats) -> Floats:
    """Return (T, 30) rough poses, with the point `hips_in_base` on the (T, 3) path `hips`."""
    pelvis, chest, limbs = trunk_frames(human, "hip"), trunk_frames(human, "shoulder"), bones(robot)
    angles = dict.fromkeys(JOINT_NAMES, np.zeros(len(human)))
    forward, leftward = dot(pelvis.mT, chest[:, None, :, 0]).T[:2]
    angles["waist_yaw_joint"] = np.arctan2(leftward, forward)
    for side in "lr":
        thigh, shin, upper_arm, forearm = (
            dot(axes.mT, limbs[f"{side}_{name}"].direction(human)[:, None])
            for axes, name in [
                (pelvis, "thigh"),
                (pelvis, "shin"),
                (chest, "upper_arm"),
                (chest, "forearm"),
            ]
        )
        angles[f"{side}_leg_hip_pitch_joint"] = np.arctan2(-thigh[:, 0], -thigh[:, 2])
        angles[f"{side}_leg_knee_joint"] = np.maximum(_angle(thigh, shin), 0.3)
        mirror = 1 if side == "l" else -1
        pitch, roll, yaw = _shoulder(robot, upper_arm * [1, mirror, 1], forearm * [1, mirror, 1])
        angles[f"{side}_arm_shoulder_pitch_joint"] = pitch
        angles[f"{side}_arm_shoulder_roll_joint"] = mirror * roll
        angles[f"{side}_arm_shoulder_yaw_joint"] = mirror * yaw
        angles[f"{side}_arm_elbow_pitch_joint"] = -_angle(upper_arm, forearm)
    joints = blurred(np.clip(np.column_stack(list(angles.values())), *robot.ranges.T), 1.5)
    return np.hstack([hips - pelvis @ hips_in_base, quat_path(pelvis), joints])


def _angle(a: Floats, b: Floats) -> Floats:
    return np.arccos(np.clip(dot(a, b), -1, 1))


def _shoulder(robot: Robot, upper_arm: Floats, forearm: Floats) -> Floats:
    """Return the (3, T) pitch, roll and yaw of a left shoulder, from directions in chest axes.

    Two sets of angles give each direction, and they meet where the arm points sideways. Following
    either one blindly ends at a limit, so this searches the whole clip for the best path.
    """
    first = JOINT_NAMES.index("l_arm_shoulder_pitch_joint")
    pitch_range, roll_range, yaw_range = robot.ranges[first : first + 3]
    pitch = np.linspace(*pitch_range, _PITCH_CHOICES)
    tilt = robot.links[bones(robot)["l_upper_arm"].link - 1].rpy[0]

    def after_pitch(vectors: Floats) -> tuple[Floats, Floats, Floats]:
        x, y, z = vectors[::_STRIDE].T[..., None]
        y, z = y * np.cos(tilt) + z * np.sin(tilt), z * np.cos(tilt) - y * np.sin(tilt)
        return x * np.cos(pitch) - z * np.sin(pitch), y, x * np.sin(pitch) + z * np.cos(pitch)

    _, y, z = after_pitch(upper_arm)
    roll = np.clip(np.arctan2(y, -z), *roll_range)
    sin, cos = np.sin(roll), np.cos(roll)
    upper_miss = 2 - 2 * (y * sin - z * cos)
    x, y, z = after_pitch(forearm)
    y = y * cos + z * sin
    yaw = np.clip(
        np.arctan2(y, x + 0.15), *yaw_range
    )  # a straight arm leaves yaw free: keep it low
    fore_miss = 2 * (np.hypot(x, y) - x * np.cos(yaw) - y * np.sin(yaw))
    costs = upper_miss + 0.5 * fore_miss + 0.004 * (pitch**2 + yaw**2)
    states = np.stack(np.broadcast_arrays(pitch, roll, yaw), axis=-1)
    chosen = states[np.arange(len(states)), _cheapest_path(_STRIDE**2 * costs, states)]
    frames = np.arange(len(upper_arm))
    return np.array([np.interp(frames, frames[::_STRIDE], angles) for angles in chosen.T])


def _cheapest_path(costs: Floats, states: Floats) -> Ints:
    """Pick one of K choices at each time, by dynamic programming.

    Args:
        costs: (T, K), of each choice.
        states: (T, K, D). A move costs its squared length in these coordinates.
    """
    squares, choices = dot(states, states), np.arange(costs.shape[1])
    came_from, totals = np.zeros(costs.shape, int), costs[0]
    for time in range(1, len(costs)):
        ways = totals + squares[time - 1] - 2 * states[time] @ states[time - 1].T
        came_from[time] = ways.argmin(axis=1)
        totals = ways[choices, came_from[time]] + squares[time] + costs[time]
    path = np.full(len(costs), totals.argmin())
    for time in range(len(costs) - 1, 0, -1):
        path[time - 1] = came_from[time, path[time]]
    return path
