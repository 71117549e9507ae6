"""A first guess at every pose, in closed form."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import Bone, bones
from mocap2e1.retarget.feet import FootPlan
from mocap2e1.retarget.model import kinematics
from mocap2e1.retarget.vectors import (
    across,
    blurred,
    dot,
    length,
    quat_matrices,
    quat_path,
    upright_frames,
)
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.units import Floats, Ints

_HALF_HIPS = 0.108  # m from the middle to each leg
_LEAST_BEND = 0.35  # rad: a straight leg would not know which way to fold
_PITCH_CHOICES = 29


def trunk_frames(human: HumanMotion, girdle: str) -> Floats:
    """Return the (T, 3, 3) axes of a rigid trunk, facing as the "hip" or "shoulder" girdle does."""
    sideways = human.joint(f"l_{girdle}") - human.joint(f"r_{girdle}")
    return upright_frames(human.joint("neck") - human.joint("pelvis"), sideways)


def hips_in_base(robot: Robot) -> Floats:
    """Return the point of the base that stands for the person's pelvis: between the thighs."""
    thighs = np.array([bones(robot)[f"{side}_thigh"].link for side in "lr"])
    upright = np.concatenate([[0, 0, 0, 1, 0, 0, 0], robot.default_angles])
    return kinematics(robot, upright[None]).origin(thighs)[0].mean(axis=0)


def seed_poses(
    robot: Robot, human: HumanMotion, hips: Floats, feet: list[FootPlan], on_hands: Floats
) -> Floats:
    """Return (T, 30) rough poses, with the hips near a (T, 3) path and the feet near their plans.

    The E1's hips flex less than a person's. It makes up for that by leaning back; or, where
    `on_hands` (T,) is 1, by raising its hips.
    """
    pelvis, chest, limbs = trunk_frames(human, "hip"), trunk_frames(human, "shoulder"), bones(robot)
    least = robot.ranges[JOINT_NAMES.index("l_leg_hip_pitch_joint"), 0]
    pitches = np.array([_leg(limbs, pelvis, hips, foot)["hip_pitch"] for foot in feet])
    bound = np.array([np.maximum(foot.stance, foot.hurdling) for foot in feet])
    excess = blurred(((least - pitches) * bound).max(axis=0, initial=0), 5.0)
    thigh = [_thigh(pelvis, least - share * excess * on_hands) for share in (1, 0)]
    hips = hips + length(limbs["l_thigh"].tip) * (thigh[0] - thigh[1])
    half_turn = (excess * (1 - on_hands))[:, None] / 2
    back = quat_matrices(np.hstack([np.cos(half_turn), -np.sin(half_turn) * pelvis[..., 1]]))
    pelvis, chest = back @ pelvis, back @ chest
    forward, leftward = dot(pelvis.mT, chest[:, None, :, 0]).T[:2]
    angles: dict[str, Floats] = dict.fromkeys(JOINT_NAMES, np.zeros(len(human)))
    angles["waist_yaw_joint"] = np.arctan2(leftward, forward)
    for foot in feet:
        side, mirror = foot.side, 1 if foot.side == "l" else -1
        leg = _leg(limbs, pelvis, hips, foot)
        angles |= {f"{side}_leg_{name}_joint": angle for name, angle in leg.items()}
        upper_arm, forearm = (
            dot(chest.mT, limbs[f"{side}_{name}"].direction(human)[:, None]) * [1, mirror, 1]
            for name in ("upper_arm", "forearm")
        )
        pitch, roll, yaw = _shoulder(robot, upper_arm, forearm)
        angles[f"{side}_arm_shoulder_pitch_joint"] = pitch
        angles[f"{side}_arm_shoulder_roll_joint"] = mirror * roll
        angles[f"{side}_arm_shoulder_yaw_joint"] = mirror * yaw
        angles[f"{side}_arm_elbow_pitch_joint"] = -_angle(upper_arm, forearm)
    low, high = robot.ranges.T
    joints = blurred(np.clip(np.column_stack(list(angles.values())), low, high), 1.5)
    return np.hstack([hips - pelvis @ hips_in_base(robot), quat_path(pelvis), joints])


def _thigh(pelvis: Floats, pitch: Floats) -> Floats:
    """Return the (T, 3) direction of a thigh at some hip pitch."""
    return -np.sin(pitch)[:, None] * pelvis[..., 0] - np.cos(pitch)[:, None] * pelvis[..., 2]


def _leg(limbs: dict[str, Bone], pelvis: Floats, hips: Floats, foot: FootPlan) -> dict[str, Floats]:
    """Return the (T,) pitch angles that bring a leg to its foot's plan, as seen from the side."""
    thigh, shin = (limbs[f"{foot.side}_{name}"].tip for name in ("thigh", "shin"))
    socket = [0, _HALF_HIPS if foot.side == "l" else -_HALF_HIPS, 0]
    ankle = dot(pelvis.mT, (foot.ankle - hips)[:, None]) - socket
    toes = dot(pelvis.mT, foot.rotation[:, None, :, 0])
    upper, lower = length(thigh), length(shin)
    bend = np.arccos(
        np.clip((dot(ankle, ankle) - upper**2 - lower**2) / (2 * upper * lower), -1, 1)
    )
    bend = np.maximum(bend, _LEAST_BEND)
    ahead = np.arctan2(
        lower * np.sin(bend), upper + lower * np.cos(bend)
    )  # thigh, of the leg's line
    slant = np.arctan2(thigh[0], -thigh[2])  # of the thigh at a hip angle of zero
    hip = np.arctan2(-ankle[:, 0], -ankle[:, 2]) - ahead + slant
    return {
        "hip_pitch": hip,
        "knee": bend - slant,
        "ankle_pitch": np.arctan2(-toes[:, 2], toes[:, 0]) - hip - (bend - slant),
    }


def _angle(a: Floats, b: Floats) -> Floats:
    return np.arccos(np.clip(dot(a, b), -1, 1))


def _shoulder(robot: Robot, upper_arm: Floats, forearm: Floats) -> Floats:
    """Return the (3, T) pitch, roll and yaw of a left shoulder, from directions in chest axes.

    Two sets of angles give each direction, and they meet where the arm points sideways. Following
    either one blindly ends at a limit, so this searches the whole clip for the best path.
    """
    first = JOINT_NAMES.index("l_arm_shoulder_pitch_joint")
    pitch_range, roll_range, yaw_range = robot.ranges[first : first + 3]
    pitch = np.linspace(pitch_range[0], pitch_range[1], _PITCH_CHOICES)
    tilt = robot.links[bones(robot)["l_upper_arm"].link - 1].rpy[0]

    def after_pitch(vectors: Floats) -> tuple[Floats, Floats, Floats]:
        x, y, z = vectors.T[..., None]
        y, z = y * np.cos(tilt) + z * np.sin(tilt), z * np.cos(tilt) - y * np.sin(tilt)
        return x * np.cos(pitch) - z * np.sin(pitch), y, x * np.sin(pitch) + z * np.cos(pitch)

    _, y, z = after_pitch(upper_arm)
    roll = np.clip(np.arctan2(y, -z), *roll_range)
    sin, cos = np.sin(roll), np.cos(roll)
    upper_miss = 2 - 2 * (y * sin - z * cos)
    x, y, z = after_pitch(across(forearm, upper_arm))
    y = y * cos + z * sin
    yaw = np.clip(
        np.arctan2(y, x + 0.15), *yaw_range
    )  # a straight arm leaves yaw free: keep it low
    fore_miss = 2 * (np.hypot(x, y) - x * np.cos(yaw) - y * np.sin(yaw))
    costs = upper_miss + 0.5 * fore_miss + 0.004 * (pitch**2 + yaw**2)
    states = np.stack(np.broadcast_arrays(pitch, roll, yaw), axis=-1)
    return blurred(states[np.arange(len(states)), _cheapest_path(costs, states)], 3.0).T


def _cheapest_path(costs: Floats, states: Floats) -> Ints:
    """Pick one of K choices at each time, by dynamic programming.

    Args:
        costs: (T, K), of each choice.
        states: (T, K, D). A move costs its squared length in these coordinates.
    """
    # Of a move's cost |a|² + |b|² - 2 a·b, the squares can be charged to the choices themselves.
    squares = dot(states, states)
    totals = costs + 2 * squares
    totals[[0, -1]] -= squares[[0, -1]]
    doubled = 2 * states
    for time in range(1, len(costs)):
        totals[time] += (totals[time - 1] - states[time] @ doubled[time - 1].T).min(axis=1)
    path = np.full(len(costs), totals[-1].argmin())
    for time in range(len(costs) - 1, 0, -1):
        path[time - 1] = (totals[time - 1] - doubled[time - 1] @ states[time, path[time]]).argmin()
    return path
