"""The height of the floor in a file."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.rotations import length
from mocap2e1.units import FPS

_TOE_HEIGHT = 0.03  # m, of the joint above the ground under it
_REST_SPEED = 0.3  # m/s
_ONE_LEVEL = 0.06  # m
_MAT = 0.07  # m that a mat and thick soles can add
_BLOCKS = (0.12, 0.6)  # m: heights of a lowest foothold that may be an obstacle's top


def find_floor(motion: HumanMotion, given: float | None, decisions: Decisions) -> float:
    """Return the floor's height in a motion with Z up: the lowest level that a foot rests on.

    Obstacles are measured from the file's own floor, so a take that climbs keeps it if the feet
    come near it, or if they only ever cross obstacles.
    """
    if given is not None:
        decisions.note("floor", f"at {given:.3f} m, as given")
        return given
    toes = np.stack([motion.joint("l_toe"), motion.joint("r_toe")], axis=1)
    lower = np.arange(len(toes)), toes[..., 2].argmin(axis=1)
    resting = length(np.gradient(toes, axis=0))[lower] * FPS < _REST_SPEED
    holds = toes[lower][resting] if resting.mean() > 0.15 else toes[lower]  # or a treadmill
    heights = holds[:, 2] - _TOE_HEIGHT
    lowest = heights < np.quantile(heights, 0.02) + _ONE_LEVEL
    floor = float(np.median(heights[lowest]))
    climbs = resting.mean() > 0.15 and np.quantile(heights, 0.98) > floor + _BLOCKS[0]
    walked_on = (lowest[0] and lowest[-1]) or length(np.ptp(holds[lowest, :2], axis=0)) > 1
    if 0 < floor < _MAT and climbs:
        decisions.note("floor", f"at the file's zero; the feet rest {floor:.3f} m above it")
        return 0.0
    if _BLOCKS[0] < floor < _BLOCKS[1] and climbs and not walked_on:
        why = f"the feet come no lower than {floor:.2f} m; --floor sets another"
        decisions.assume("floor", f"at the file's zero, though {why}")
        return 0.0
    decisions.note("floor", f"at {floor:.3f} m, the lowest level that a foot rests on")
    return floor
