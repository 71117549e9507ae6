"""How far the hips must rise or sink, once the limbs' holds have moved."""

import numpy as np
from scipy.linalg import solveh_banded

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.vectors import dot
from mocap2e1.units import DT, Bools, Floats

_SHORTEST_LEG, _LOWEST_HIP = 0.3, 0.16  # m from the ankle, and above it, in the E1's deepest squat
_KNEE_PLAY = 0.03  # m that the hips may sink against a knee that bears them
_LEAP_GRAVITY = 7.0  # m/s²: the arms carry the rest
_STIFFNESS = 4000.0  # frames⁴: the weight of acceleration against that of the wish
_BOUND = 3000.0


def leg_room(human: HumanMotion, side: str, shift: Floats, kneels: Bools) -> tuple[Floats, Floats]:
    """Return the least and the most that the hips may rise, when a resting leg moves by (T, 3)."""
    hip, knee, ankle = (human.joint(f"{side}_{joint}") for joint in ("hip", "knee", "ankle"))
    length = np.linalg.norm(hip - knee, axis=1) + np.linalg.norm(knee - ankle, axis=1)
    leg = hip - ankle
    level = leg[:, :2] - shift[:, :2]
    highest = np.sqrt(np.maximum(length**2 - dot(level, level), 0)) - leg[:, 2]
    lowest = np.sqrt(np.maximum(_SHORTEST_LEG**2 - dot(level, level), _LOWEST_HIP**2)) - leg[:, 2]
    lowest = np.where(kneels, -_KNEE_PLAY, np.minimum(lowest, 0))
    return shift[:, 2] + lowest, shift[:, 2] + np.where(kneels, 2 * _KNEE_PLAY, highest)


def leap_to(least: Floats) -> Floats:
    """Return the lowest path over `least` that a leap could follow: nowhere does it fall faster."""
    reach = 30
    drop = _LEAP_GRAVITY / 2 * (np.arange(-reach, reach + 1) * DT) ** 2
    padded = np.pad(least, reach, constant_values=-np.inf)
    return (np.lib.stride_tricks.sliding_window_view(padded, len(drop)) - drop).max(axis=1)


def smoothest_between(wish: Floats, least: Floats, most: Floats) -> Floats:
    """Return a path near `wish` with little acceleration, between two bounds.

    Where the bounds force a leap, such a path crouches before it, and gives way after a drop.
    """
    count = len(wish)
    if count < 3:
        return np.clip(wish, least, most)
    bands = np.zeros((3, count))
    for band, taps in enumerate(([1, 4, 1], [-2, -2], [1])):
        bands[band, : count - band] = _STIFFNESS * np.convolve(np.ones(count - 2), taps)
    path, pull, target = wish, np.zeros(count), wish
    for _ in range(30):
        allowed = np.clip(path, least, most)
        outside = allowed != path
        pull, target = np.where(outside, _BOUND, pull / 4), np.where(outside, allowed, target)
        stiffness = bands + np.outer([1, 0, 0], 1 + pull)
        path = solveh_banded(stiffness, wish + pull * target, lower=True)
    return path
