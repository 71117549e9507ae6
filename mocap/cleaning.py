"""Frames that no person performed: calibration poses, glitches, and leaps across the floor."""

from itertools import pairwise

import numpy as np

from mocap2e1.human import JOINTS
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import listed
from mocap2e1.mocap.rotations import length
from mocap2e1.units import Floats, Ints

_LONGEST_GLITCH = 0.1  # s
_LONGEST_CALIBRATION = 10.0  # s
_LONGEST_LEAP = 0.05  # s, since a converter may blend from the pose into the motion
_FROZEN = 1e-4  # m a frame
_TELEPORT = 0.4  # m


def drop_calibration(
    positions: Floats, fps: float, first: int, given: int | None, decisions: Decisions
) -> tuple[Floats, int]:
    """Return the frames that belong to the motion, and the file's number for the first of them.

    `first` is that number for `positions`. A calibration pose is brief or frozen, lies at either
    end of the take, and is joined to the motion by a leap.
    """
    if given is not None:
        decisions.note("calibration", f"the first {given} frames are dropped, as given")
        return positions[max(given - first, 0) :], max(given, first)
    head = _count_calibration(positions, fps)
    tail = _count_calibration(positions[head:][::-1], fps)
    text = f"frames dropped: {head} at the start and {tail} at the end"
    decisions.note("calibration", text if head or tail else "no such frames")
    return positions[head : len(positions) - tail], first + head


def repair(positions: Floats, fps: float, first: int, decisions: Decisions) -> None:
    """Mend (T, len(JOINTS), 3) positions in place. `first` is the first frame's number."""
    repairs = []
    for joint, path in zip(JOINTS, positions.swapaxes(0, 1), strict=True):
        for before, after in _find_glitches(path, fps):
            path[before : after + 1] = np.linspace(path[before], path[after], after - before + 1)
            repairs.append((before + 1, joint))
    frames, leaps = _find_leaps(positions[:, JOINTS.index("pelvis"), :2], _TELEPORT)
    if len(frames):
        shifts = np.zeros((len(positions), 2))
        shifts[frames + 1] = leaps
        positions[..., :2] -= np.cumsum(shifts, axis=0)[:, None]
        repairs += [(frame + 1, "the whole body") for frame in frames]
    if not repairs:
        decisions.note("repairs", "none needed")
        return
    times = dict.fromkeys(f"{(first + frame) / fps:.1f}" for frame, _ in sorted(repairs))
    parts = listed(dict.fromkeys(part for _, part in repairs), 4)
    decisions.note("repairs", f"leaps of {parts} are mended at {listed(times, 6)} s")


def _least_leap(fps: float) -> float:
    """Return the change of step, in metres, that takes more than 15 g and is more than noise."""
    return max(0.06, 150 / fps**2)


def _count_calibration(positions: Floats, fps: float) -> int:
    window = positions[: round(_LONGEST_CALIBRATION * fps)]
    steps = length(np.diff(window, axis=0)).max(axis=1, initial=0)
    frozen = int(np.argmax(steps > _FROZEN)) if len(steps) else 0
    settled = frozen + max(round(_LONGEST_LEAP * fps), 2)
    if len(steps) < settled + 2:
        return 0
    usual = steps[settled : settled + 4].max()
    leaps = np.flatnonzero(steps[:settled] > 3 * usual + _least_leap(fps) / 2 + 0.02)
    return int(leaps[-1]) + 1 if len(leaps) else 0


def _find_leaps(path: Floats, least: float) -> tuple[Ints, Floats]:
    """Return the frames whose next step is unlike those around it, and by how much."""
    steps = np.diff(path, axis=0)
    sudden = np.flatnonzero(length(np.diff(steps, axis=0)) > least / 2)
    frames = np.union1d(sudden, sudden + 1)
    around = np.clip(frames[:, None] + np.arange(-2, 3), 0, max(len(steps) - 1, 0))
    leaps = steps[frames] - np.median(steps[around], axis=1)
    return frames[length(leaps) > least], leaps[length(leaps) > least]


def _find_glitches(path: Floats, fps: float) -> list[tuple[int, int]]:
    """Return the last good frame before, and the first after, each leap that is soon undone."""
    glitches: list[tuple[int, int]] = []
    leaps = zip(*_find_leaps(path, _least_leap(fps)), strict=True)
    for (leaves, away), (returns, back) in pairwise(leaps):
        soon = returns - leaves <= max(_LONGEST_GLITCH * fps, 2)
        fresh = not glitches or leaves >= glitches[-1][1]
        if soon and fresh and length(away + back) < 0.5 * max(length(away), length(back)):
            glitches.append((int(leaves), int(returns) + 1))
    return glitches
