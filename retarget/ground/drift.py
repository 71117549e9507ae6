"""Corrections to a capture's root: height that drifts, and travel that was taken out."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.levels import Visit, jumped_down
from mocap2e1.retarget.ground.rests import TOES, Rest, rest_speed
from mocap2e1.retarget.ground.signals import length, planar, runs, smooth, velocity
from mocap2e1.units import DT, FPS, Floats

_SOFT_SOLE = 0.015  # m by which a toe's height varies on one surface, with no drift at all
_LANDING = 0.45  # m from the last toe on a box to the toes after a jump down: a foot, and room
_HEEL_ROOM = 0.2  # m from that toe to an ankle that falls past the edge


def standing_creep(human: HumanMotion) -> Floats:
    """Return how far the body has risen, by each frame, while it stood still on both feet."""
    toes = np.stack([human.joint(toe) for toe in TOES], axis=1)
    still = length(velocity(toes)).max(axis=1) < rest_speed(human)
    upright = human.joint("pelvis")[:, 2] - toes[..., 2].max(axis=1) > 0.5
    rises = np.zeros(len(human))
    for span in runs(still & upright, FPS):
        left, right = smooth(toes[span.start + 5 : span.stop - 5, :, 2], 0.2).T
        steadier = min(left, right, key=np.ptp)
        if np.ptp(steadier) > max(2 * _SOFT_SOLE, np.ptp(left - right)):
            rises[span.start + 6 : span.stop - 5] = np.diff(steadier)
    return np.cumsum(rises)


def height_error(footholds: list[Rest], errors: Floats, frames: int) -> Floats:
    """Return how much too high each frame is, given how much too high each foothold is.

    The error changes between footholds and in flight, so a planted foot stays where it is.
    """
    if not footholds:
        return np.zeros(frames)
    usual = np.median(sliding_window_view(np.pad(errors, 2, "edge"), 5), axis=1)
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
    """Carry each jump down, whose length the capture lost, clear of the box that it left."""
    pushes = np.zeros((len(human), 2))
    for top, landing in pairwise(visits):
        if not jumped_down(top, landing):
            continue
        gap = length(top.places[-8:, None] - landing.places[:2]).min()
        if gap < (_LANDING if landing.misread else _LANDING / 3):
            flight = slice(top.frames.stop, landing.frames.start)
            pushes[flight] = np.diff(_clearing(human[flight], top), axis=0, prepend=0)
    return _shifted(human, np.cumsum(smooth(pushes, 0.06), axis=0)) if pushes.any() else human


def _clearing(flight: HumanMotion, top: Visit) -> Floats:
    """Return the (T, 2) shifts, straight ahead, that keep a falling body's feet off a box."""
    hips = planar(flight.joint("l_hip") - flight.joint("r_hip")).mean(axis=0)
    ahead = np.array([hips[1], -hips[0]]) / length(hips)
    heels = np.stack([flight.joint("l_ankle"), flight.joint("r_ankle")])
    short = (top.places[-8:] @ ahead).max() + _HEEL_ROOM - planar(heels) @ ahead
    needed = np.where(heels[..., 2] < top.holds[-1].height, short, 0).max(axis=0).clip(min=0)
    frames = np.arange(1, len(flight) + 1)
    speed = (needed / np.maximum(frames - 3, 1)).max()
    return np.minimum(speed * frames, needed.max())[:, None] * ahead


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
