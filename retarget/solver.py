"""Damped Gauss-Newton over a whole motion, so that every frame knows what comes next."""

from collections.abc import Sequence

import numpy as np

from mocap2e1.retarget.equations import Equations, stepped
from mocap2e1.retarget.model import DOFS
from mocap2e1.retarget.terms import Term
from mocap2e1.retarget.vectors import dot, frames_from
from mocap2e1.robot import Robot
from mocap2e1.units import DT, Floats, Ints

_WINDOW, _OVERLAP = 1000, 50
"""Frames solved together, which bounds memory, and how far each window reaches into the next."""

_FIRMNESS = (0.02, 0.05, 0.15, 0.4, 1.0)
"""The hard rules start soft, so that limbs can find their way around each other and the terrain."""

_MOST_STEPS = 40
_LONGEST_STEP, _SETTLED = 0.4, 0.01  # rad
_RADIANS = np.array([4.0] * 3 + [2.0] * 3 + [1.0] * (DOFS - 6))  # the worth of each coordinate
_LEAST_DAMPING, _FROZEN = 0.1, 1e5
_NEIGHBOURS = 6  # frames on each side of an unsettled one that move with it


def solve(robot: Robot, seed: Floats, terms: Sequence[Term]) -> Floats:
    """Return the (T, 30) poses near `seed` that best meet the terms, within the joints' limits."""
    qpos = seed.copy()
    for start in range(0, max(len(qpos) - _OVERLAP, 1), _WINDOW):
        frames = np.arange(max(start - 2, 0), min(start + _WINDOW + _OVERLAP, len(qpos)))
        _settle(robot, qpos, terms, frames, first_free=start)
    qpos[:, 7:] = _within_limits(robot, qpos[:, 7:])
    return qpos


def _settle(
    robot: Robot, qpos: Floats, terms: Sequence[Term], window: Ints, first_free: int
) -> None:
    """Step a window of `qpos` in place. Only the frames that still move are worked on."""
    moving = np.ones(len(window), bool)
    damping, last_steps = np.full(len(window), _LEAST_DAMPING), np.zeros((len(window), DOFS))
    for count in range(_MOST_STEPS):
        distance = frames_from(moving)
        rows = np.flatnonzero(distance <= _NEIGHBOURS + 2)
        frames = window[rows]
        equations = Equations(robot, frames, qpos[frames])
        for term in terms:
            term.add_to(equations, _FIRMNESS[min(count, len(_FIRMNESS) - 1)])
        free = (distance[rows] <= _NEIGHBOURS) & (frames >= first_free)
        brakes = np.where(free, damping[rows], _FROZEN)[:, None] * _RADIANS
        equations.add_stencil((1,), brakes, np.zeros_like(brakes))
        steps = equations.solve() * _RADIANS
        length = np.abs(steps).max(axis=1)
        steps *= _LONGEST_STEP / np.maximum(length, _LONGEST_STEP)[:, None]
        qpos[frames] = stepped(qpos[frames], steps / _RADIANS)
        if count >= len(_FIRMNESS) - 1:
            bounced = dot(steps, last_steps[rows]) < 0
            damping[rows] = np.maximum(damping[rows] * np.where(bounced, 3, 0.9), _LEAST_DAMPING)
            moving[rows] = length > _SETTLED
            if not moving.any():
                return
        last_steps[rows] = steps


def _within_limits(robot: Robot, angles: Floats) -> Floats:
    """Remove what the penalties left over, with room for rounding to single precision."""
    low, high = robot.ranges.T
    angles = np.clip(angles, low + 1e-4, high - 1e-4)
    climb = 0.995 * DT * robot.velocity * np.arange(len(angles))[:, None]

    def floor_under(path: Floats) -> Floats:
        """The highest path that is nowhere above this one and nowhere too fast."""
        forward = np.minimum.accumulate(path - climb) + climb
        return np.minimum.accumulate((forward + climb)[::-1])[::-1] - climb

    return (floor_under(angles) - floor_under(-angles)) / 2
