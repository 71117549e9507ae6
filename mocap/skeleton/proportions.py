"""Measures of a body. Each takes (T, 3) positions by joint name, in any unit and any axes."""

from collections.abc import Mapping

import numpy as np

from mocap2e1.mocap.rotations import dot, length, normalized
from mocap2e1.units import Floats

LEG = 0.83
"""An adult's thigh and shin together, in metres."""

HEAD_ABOVE = 0.18
"""How far the head's joint lies above the shoulders, as a share of a leg."""

LIMBS = {"leg": ("hip", "knee", "ankle"), "arm": ("shoulder", "elbow", "wrist")}
LIMB_JOINTS = tuple(f"{side}_{joint}" for limb in LIMBS.values() for side in "lr" for joint in limb)
"""The joints that every file must give. The others can be derived."""


def distance(a: Floats, b: Floats) -> float:
    """Return the usual distance between two paths."""
    return float(np.median(length(a - b)))


def is_limb(root: Floats, middle: Floats, end: Floats) -> bool:
    """Tell whether three paths are joined by two bones of steady and similar lengths."""
    lengths = length(np.stack([root - middle, middle - end]))
    upper, lower = usual = np.median(lengths, axis=1)
    wobble = np.median(np.abs(lengths - usual[:, None]), axis=1)
    return bool(0.55 * upper < lower < 1.7 * upper and (wobble < 0.1 * usual).all())


def leg_length(at: Mapping[str, Floats]) -> float:
    return sum(_limb_length(at, side, "leg") for side in "lr") / 2


def find_oddity(at: Mapping[str, Floats]) -> str | None:
    """Return why `LIMB_JOINTS` cannot be a person's, if they cannot."""
    for limb, joints in LIMBS.items():
        if not all(is_limb(*(at[f"{side}_{joint}"] for joint in joints)) for side in "lr"):
            return f"the two bones of each {limb} are not of steady and similar lengths"
        if not 0.75 < _limb_length(at, "l", limb) / _limb_length(at, "r", limb) < 1.33:
            return f"the two {limb}s differ in length"
    leg = leg_length(at)
    hips, shoulders = ((at[f"l_{joint}"] + at[f"r_{joint}"]) / 2 for joint in ("hip", "shoulder"))
    for part, size, low, high in (
        ("the trunk is", distance(hips, shoulders), 0.25, 1.1),
        ("the arms are", _limb_length(at, "l", "arm"), 0.35, 1.1),
        ("the hips' width is", distance(at["l_hip"], at["r_hip"]), 0.04, 0.7),
        ("the shoulders' width is", distance(at["l_shoulder"], at["r_shoulder"]), 0.1, 1.1),
    ):
        if not low < size / leg < high:
            return f"{part} {size / leg:.2f} times the legs' length"
    return None


def handedness(at: Mapping[str, Floats]) -> float:
    """Return a positive number if knees and toes point forward in right-handed axes."""
    left, total = normalized(at["l_hip"] - at["r_hip"]), 0.0
    for side in "lr":
        hip, knee, ankle = (at[f"{side}_{joint}"] for joint in LIMBS["leg"])
        ahead = knee - (hip + ankle) / 2 + at.get(f"{side}_toe", ankle) - ankle
        total += float(dot(ahead, np.cross(left, normalized(hip - ankle))).mean())
    return total


def _limb_length(at: Mapping[str, Floats], side: str, limb: str) -> float:
    root, middle, end = (at[f"{side}_{joint}"] for joint in LIMBS[limb])
    return distance(root, middle) + distance(middle, end)
