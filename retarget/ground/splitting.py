"""Where to cut a long take: into whole traversals, and the flat stretches between them."""

from itertools import pairwise
from math import ceil

import numpy as np

from mocap2e1.retarget.ground.signals import flags_of, length, runs, velocity, widened
from mocap2e1.retarget.ground.survey import Survey
from mocap2e1.units import FPS, Bools, Floats

LONGEST_STRETCH = 30 * FPS
"""Frames. A take with one action stays whole up to this length, and longer ones are cut to it."""

_APPROACH = FPS  # frames kept before and after a traversal
_SHORTEST_PAUSE = int(0.6 * FPS)  # on the floor, between two traversals
_SHORTEST_FLAT = 2 * FPS
_LONGEST_STAY = 20 * FPS  # on a raised level; a longer one is flat ground upstairs
_LONGEST_RECOVERY = 3 * FPS  # from a landing to standing again


def find_traversals(take: Survey) -> list[slice]:
    """Return the frames from leaving level ground to standing on it again, for each obstacle."""
    frames = len(take.human)
    alone = [support.rest.frames for support in take.supports if support.alone]
    busy = flags_of(alone + [slope.frames for slope in take.slopes], frames)
    for visit in take.visits:
        if visit.level and visit.frames.stop - visit.frames.start <= _LONGEST_STAY:
            busy[visit.frames] = True
    for before, visit in pairwise(take.visits):
        if visit.level != before.level:
            step = sorted([before.holds[-1].frames.stop, visit.frames.start])
            busy[widened(slice(*step), 5)] = True
    heights = take.human.positions[..., 2]
    tumbling = take.human.joint("pelvis")[:, 2] - heights.min(axis=1) < 0.35
    for doing, delay in ((~_is_on_feet(take), 1), (tumbling, FPS // 2)):
        for span in runs(doing):  # a vault includes its landing, and a landing its roll
            if busy[widened(span, delay)].any():
                busy[span.start : min(span.stop, span.start + _LONGEST_RECOVERY)] = True
    leaning = flags_of([support.rest.frames for support in take.supports], frames)
    return [span for span in runs(busy | leaning, 1, _SHORTEST_PAUSE) if busy[span].any()]


def split(take: Survey, traversals: list[slice], kept: slice) -> list[slice]:
    """Return, in order, the frames of each traversal with its approach and exit, and of the rest.

    Together they cover `kept`. Neighbouring traversals may share the steps between them.
    """
    if len(traversals) <= 1 and kept.stop - kept.start <= LONGEST_STRETCH:
        return [kept]
    unrest = length(velocity(take.human.joint("pelvis"))) + 10 * ~_is_on_feet(take)
    for visit in take.visits:
        unrest[visit.frames] += 3 * bool(visit.level)
    stops = [kept.start, *(span.stop for span in traversals)]
    starts = [*(span.start for span in traversals), kept.stop]
    pieces, begins = [], kept.start
    for index, (stop, start) in enumerate(zip(stops, starts, strict=True)):
        first, last = index == 0, index == len(traversals)
        leave = stop if first else min(_calmest(unrest, stop + _APPROACH, 10), start)
        join = start if last else max(_calmest(unrest, start - _APPROACH, 10), stop)
        if traversals and join - leave < _SHORTEST_FLAT:  # too short to stand alone
            leave, join = start if last else max(leave, join), stop if first else join
        if not first:
            pieces.append(slice(begins, leave))
        if join > leave:
            pieces.append(slice(leave, join))
        begins = join
    return [part for piece in pieces for part in _shortened(piece, unrest)]


def _is_on_feet(take: Survey) -> Bools:
    """Return when the person stands on a foot, with the pelvis well above it."""
    flags, pelvis = np.zeros(len(take.human), bool), take.human.joint("pelvis")
    for hold in take.footholds:
        above = pelvis[hold.frames, 2] - take.human.joint(hold.joint)[hold.frames, 2]
        flags[hold.frames] |= above > 0.6
    return flags


def _shortened(piece: slice, unrest: Floats) -> list[slice]:
    """Cut some frames into about equal parts of at most `LONGEST_STRETCH`."""
    frames = piece.stop - piece.start
    if frames <= LONGEST_STRETCH:
        return [piece]
    leeway = 2 * FPS
    count = ceil(frames / (LONGEST_STRETCH - 2 * leeway))
    cuts = [_calmest(unrest, piece.start + frames * n // count, leeway) for n in range(1, count)]
    return [slice(*ends) for ends in pairwise([piece.start, *cuts, piece.stop])]


def _calmest(unrest: Floats, frame: int, leeway: int) -> int:
    """Return the best frame for a cut near a given one."""
    near = np.clip(np.arange(frame - leeway, frame + leeway + 1), 0, len(unrest) - 1)
    return int(near[np.argmin(unrest[near] + 0.5 * np.abs(near - frame) / leeway)])
