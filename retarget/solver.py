"""Damped Gauss-Newton over a whole motion, so that every frame knows what comes next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap2e1.retarget.equations import Equations, stepped
from mocap2e1.retarget.joint_terms import per_coordinate, per_joint
from mocap2e1.retarget.terms import Term
from mocap2e1.retarget.vectors import blurred, frames_from
from mocap2e1.robot import Robot
from mocap2e1.units import DT, Bools, Floats, Ints

_WINDOW, _OVERLAP = 1000, 50
"""Frames solved together, which bounds memory, and how far each window reaches into the next."""

_MOST_STEPS = 30
_PATIENCE = 3  # firm steps, after which the hard rules harden further wherever they are broken
_HARDENING, _FIRMEST = 1.35, 30.0
_LONGEST_STEP = 0.5  # rad
_RADIANS = per_coordinate(4.0, 2.0, per_joint(1.0, shoulder_yaw=0.5))  # what a unit step is worth
_DAMPING, _DAMPING_GROWTH, _FROZEN = 0.4, 1.15, 1e5
_BEND_DAMPING = 6.0  # times the damping, on a step's second difference: this keeps steps smooth
_NEIGHBOURS = 6  # frames on each side of an unsettled one that move with it


class Schedule(NamedTuple):
    """The hard rules start soft, so that limbs can find their way around each other."""

    soft: tuple[float, ...]  # their firmness in the first steps
    settled: float  # rad: a frame whose step is shorter is done

    def firmness(self, count: int) -> float:
        if count < len(self.soft):
            return self.soft[count]
        return min(_HARDENING ** max(count - len(self.soft) - _PATIENCE, 0), _FIRMEST)


QUICK = Schedule(soft=(0.1,), settled=0.06)
CAREFUL = Schedule(soft=(0.02, 0.05, 0.15, 0.4), settled=0.02)


def solve(robot: Robot, seed: Floats, terms: Sequence[Term], schedule: Schedule) -> Floats:
    """Return the (T, 30) poses near `seed` that best meet the terms, within the joints' limits."""
    qpos = seed.copy()
    for start in range(0, max(len(qpos) - _OVERLAP, 1), _WINDOW):
        window = np.arange(max(start - 2, 0), min(start + _WINDOW + _OVERLAP, len(qpos)))
        _settle(robot, qpos, terms, schedule, window, first_free=start)
    qpos[:, 7:] = _within_limits(robot, qpos[:, 7:])
    return qpos


def _settle(
    robot: Robot,
    qpos: Floats,
    terms: Sequence[Term],
    schedule: Schedule,
    window: Ints,
    first_free: int,
) -> None:
    """Step a window of `qpos` in place. Only the frames that still move are worked on."""
    moving = np.ones(len(window), bool)
    for count in range(_MOST_STEPS):
        distance = frames_from(moving)
        rows = np.flatnonzero(distance <= _NEIGHBOURS + 2)
        frames = window[rows]
        equations = Equations(robot, frames, qpos[frames])
        for term in terms:
            term.add_to(equations, schedule.firmness(count))
        free = (distance[rows] <= _NEIGHBOURS) & (frames >= first_free)
        _damp(equations, free, _DAMPING * _DAMPING_GROWTH ** max(count - len(schedule.soft) - 1, 0))
        steps = _shortened(equations.solve())
        qpos[frames] = stepped(qpos[frames], steps)
        if count >= len(schedule.soft):
            long = np.abs(steps * _RADIANS).max(axis=1) > schedule.settled
            moving[rows] = free & (equations.unmet | long)
            if not moving.any():
                return


def _damp(equations: Equations, free: Bools, damping: float) -> None:
    equations.add_stencil((1,), np.outer(np.where(free, damping, _FROZEN), _RADIANS), 0.0)
    bends = _BEND_DAMPING * damping * (equations.linked[1:] & equations.linked[:-1])
    equations.add_stencil((1, -2, 1), np.outer(bends, _RADIANS), 0.0)


def _shortened(steps: Floats) -> Floats:
    """Scale down the steps that go further than their linearisation holds, smoothly in time."""
    excess = np.maximum(np.abs(steps * _RADIANS).max(axis=1) / _LONGEST_STEP - 1, 0)
    return steps / (1 + 1.5 * blurred(np.pad(excess, 1), 3.0)[1:-1, None])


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
