"""The joints that the SMPL family shares, and a rest skeleton that needs no licensed model."""

import numpy as np

from mocap2e1.mocap.rotations import dot, length
from mocap2e1.mocap.take import Rig, spread
from mocap2e1.units import Floats

POSED = 22
"""How many joints, from the pelvis to the wrists, every model poses alike."""

# A joint's parent, and its offset in centimetres for an adult in a T-pose: x left, y up, z ahead.
_LEFT_AND_CENTRE = {
    "pelvis": ("", 0, 0, 0),
    "left_hip": ("pelvis", 6.5, -9, -0.5),
    "spine1": ("pelvis", 0, 11, -3),
    "left_knee": ("left_hip", 4, -38, 0),
    "spine2": ("spine1", 0, 14, 0),
    "left_ankle": ("left_knee", -1.5, -40.5, -4),
    "spine3": ("spine2", 0, 5.5, 2),
    "left_foot": ("left_ankle", 3, -6, 12),
    "neck": ("spine3", 0, 20, -4),
    "left_collar": ("spine3", 7, 11, -3),
    "head": ("neck", 0, 10, 4),
    "left_shoulder": ("left_collar", 10.5, 4, -1),
    "left_elbow": ("left_shoulder", 26, -2, -3),
    "left_wrist": ("left_elbow", 25, 1, 0),
    "left_hand": ("left_wrist", 9, -1, -1),
}
_JOINTS = {
    name.replace("left", side): (parent.replace("left", side), sign * x, y, z)
    for name, (parent, x, y, z) in _LEFT_AND_CENTRE.items()
    for side, sign in (("left", 1), ("right", -1))[: 1 + name.startswith("left")]
}
NAMES = list(_JOINTS)
PARENTS = [NAMES.index(parent) if parent else -1 for parent, *_ in _JOINTS.values()]
OFFSETS = np.array([offset for _, *offset in _JOINTS.values()]) / 100

HANDS = {24: (22, 23), 45: (22, 23), 52: (25, 40), 73: (25, 40), 55: (28, 43), 127: (28, 43)}
"""The middle fingers' knuckles, by how many joints a model has, or `smplx` returns for it."""

_SIZES = (0.8, 1.2)


def joint_names(count: int) -> list[str]:
    """Return the names in an array with as many joints as a model has, or none."""
    if count != POSED and count not in HANDS:
        return []
    hands = dict(zip(HANDS.get(count, ()), NAMES[POSED:], strict=False))
    return NAMES[:POSED] + [hands.get(index, f"extra {index}") for index in range(POSED, count)]


def fit_size(rig: Rig) -> float:
    """Return the factor on a rig's bones that best keeps its planted feet from sliding.

    The translation is the real person's, so legs of another length would cover other ground.
    """
    lag = min(4, rig.frame_count - 1)
    if lag < 1:
        return 1.0
    frames = spread(rig.frame_count - lag, 2000)
    bones = [NAMES.index(name) for name in ("pelvis", "left_foot", "right_foot")]
    moves = rig.pose(bones, frames + lag)[0] - rig.pose(bones, frames)[0]
    travel = moves[:, 0]
    slower = moves[np.arange(len(moves)), 1 + length(moves[:, 1:]).argmin(axis=1)]
    stride: Floats = travel - slower  # what the legs alone account for
    planted = (length(slower) < 0.3 * length(travel)) & (length(travel) > 0.01)
    if planted.sum() < max(20, 0.2 * len(frames)):
        return 1.0
    ratios = dot(travel, stride)[planted] / dot(stride, stride)[planted]
    return float(np.clip(np.median(ratios), *_SIZES))
