"""Corrections to a capture's root: height that drifts, and travel that was taken out."""

from itertools import pairwise

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.levels import Visit
from mocap2e1.retarget.ground.rests import Rest
from mocap2e1.retarget.ground.signals import length, planar, smooth, velocity
from mocap2e1.units import DT, Floats

_SOFT_SOLE = 0.015  # m by which a toe's height varies on one surface, with no drift at all
_LANDING = 0.45  # m from the last toe on a box to the toes after a jump down: a foot, and room


def height_error(footholds: list[Rest], errors: Floats, frames: int) -> Floats:
    """Return how much too high each frame is, given how much too high each foothold is.

    The error changes between footholds and in flight, so a planted foot stays where it is.
    """
    if not footholds:
        return np.zeros(frames)
    usual = np.median(errors)
    errors = errors - np.clip(errors - usual, -_SOFT_SOLE, _SOFT_SOLE)
    total, weight = np.zeros(frames), np.zeros(frames)
    for hold, error in zip(footholds, errors, strict=True):
        span = hold.frames.stop - hold.frames.start
        share = np.minimum(np.minimum(np.arange(span), np.arange(span)[::-1]) + 1, 10)
        total[hold.frames] += share * error
        weight[hold.frames] += share
    known = np.flatnonzero(weight)
    return smooth(np.interp(np.arange(frames), known, total[known] / weight[known]), 0.05)


def lowered(human: HumanMotion, heights: Floats | float) -> HumanMotion:
    """Return the motion moved down by one height, or by (T,) heights."""
    positions = human.positions.astype(np.float64)
    positions[..., 2] -= np.reshape(heights, (-1, 1))
    return HumanMotion(positions)


def restore_jumps(human: HumanMotion, visits: list[Visit]) -> HumanMotion:
    """Carry each misread jump far enough to land beside the box that it left, and not inside it."""
    pushes = np.zeros((len(human), 2))
    for top, landing in pairwise(visits):
        if landing.misread and length(top.places[-8:, None] - landing.places[:2]).min() < _LANDING:
            flight = slice(top.frames.stop, landing.frames.start)
            hips = planar(human.joint("l_hip") - human.joint("r_hip"))[flight].mean(axis=0)
            ahead = np.array([hips[1], -hips[0]]) / length(hips)
            lead = (landing.places[:2] @ ahead).min() - (top.places[-8:] @ ahead).max()
            pushes[flight] = ahead * max(_LANDING - lead, 0) / (flight.stop - flight.start)
    return _shifted(human, np.cumsum(smooth(pushes, 0.04), axis=0)) if pushes.any() else human


def restore_travel(human: HumanMotion) -> HumanMotion:
    """Make a walk or run on the spot, as on a treadmill or in a game's loop, cover ground."""
    if len(human) < 10 or length(np.ptp(planar(human.joint("pelvis")), axis=0)) > 1:
        return human
    feet = np.stack([human.joint(f"{s}_toe") + human.joint(f"{s}_ankle") for s in "lr"], axis=1) / 2
    lower = np.arange(len(human)), feet[..., 2].argmin(axis=1)
    heights, sliding = feet[lower][:, 2], planar(velocity(feet)[lower])
    down = heights < np.quantile(heights, 0.1) + 0.03
    belt = np.median(sliding[down], axis=0)
    carried = down & (sliding @ belt > 0.5 * belt @ belt)
    if length(belt) < 0.25 or carried.sum() < 0.6 * down.sum():
        return human
    weights = carried[:, None] + 1e-4
    speeds = smooth(np.where(carried[:, None], sliding, belt) * weights, 0.4) / smooth(weights, 0.4)
    return _shifted(human, (speeds[0] - np.cumsum(speeds, axis=0)) * DT)


def _shifted(human: HumanMotion, offsets: Floats) -> HumanMotion:
    positions = human.positions.copy()
    positions[..., :2] += offsets[:, None]
    return HumanMotion(positions)
