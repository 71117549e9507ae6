"""Where to cut a long take: into whole traversals, and the flat stretches between them."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.signals import flags_of, length, overlap, planar, runs, velocity
from mocap2e1.retarget.ground.survey import Survey
from mocap2e1.units import FPS, Bools

LONGEST_STRETCH = 30 * FPS
"""Frames. A take with one action stays whole up to this length, and flat ground is cut to it."""

_APPROACH = FPS  # frames kept before and after a traversal
_SHORTEST_PAUSE = int(0.6 * FPS)  # on the floor, between two traversals
_SHORTEST_FLAT = 2 * FPS
_LONGEST_STAY = 20 * FPS  # on a raised level; a longer one is flat ground upstairs
_CALIBRATION_WINDOW = 10 * FPS  # from either end of the take


def find_traversals(take: Survey) -> list[slice]:
    """Return the frames from leaving level ground to being back on it, for each obstacle."""
    frames = len(take.human)
    alone = [support.rest.frames for support in take.supports if support.alone]
    busy = flags_of(alone + [slope.frames for slope in take.slopes], frames)
    for index, visit in enumerate(take.visits):
        stay = visit.frames
        if visit.level and stay.stop - stay.start <= _LONGEST_STAY:
            busy[stay] = True
        if index and visit.level != take.visits[index - 1].level:
            left = take.visits[index - 1].holds[-1].frames.stop
            busy[max(min(left, stay.start) - 5, 0) : max(left, stay.start) + 5] = True
    grounded = flags_of([hold.frames for visit in take.visits for hold in visit.holds], frames)
    for flight in runs(~grounded):  # a vault lasts until the feet are down
        busy[flight] |= busy[max(flight.start - 1, 0) : flight.stop + 1].any()
    leaning = flags_of([support.rest.frames for support in take.supports], frames)
    return [span for span in runs(busy | leaning, 1, _SHORTEST_PAUSE) if busy[span].any()]


def split(human: HumanMotion, traversals: list[slice]) -> list[slice]:
    """Return, in order, the frames of each traversal with its approach and exit, and of the rest."""
    kept = _without_calibration(human, traversals)
    if len(traversals) <= 1 and kept.stop - kept.start <= LONGEST_STRETCH:
        return [kept]
    starts = [*(span.start for span in traversals), kept.stop]
    stops = [kept.start, *(span.stop for span in traversals)]
    pieces = [
        slice(max(span.start - _APPROACH, before), min(span.stop + _APPROACH, after))
        for span, before, after in zip(traversals, stops, starts[1:], strict=False)
    ]
    idle = flags_of([kept], len(human)) & ~flags_of(pieces, len(human))
    for span in runs(idle, _SHORTEST_FLAT):
        count = -((span.start - span.stop) // LONGEST_STRETCH)
        cuts = np.linspace(span.start, span.stop, count + 1).round().astype(int).tolist()
        pieces += map(slice, cuts, cuts[1:])
    return sorted(pieces, key=lambda piece: piece.start)


def with_traversals(frames: slice, traversals: list[slice], total: int) -> slice:
    """Widen some frames to hold the whole of each traversal that they touch, or come close to."""
    near = slice(frames.start - _APPROACH // 2, frames.stop + _APPROACH // 2)
    spans = [span for span in traversals if overlap(span, near)]
    return slice(
        max(min([frames.start, *(span.start - _APPROACH for span in spans)]), 0),
        min(max([frames.stop, *(span.stop + _APPROACH for span in spans)]), total),
    )


def _without_calibration(human: HumanMotion, traversals: list[slice]) -> slice:
    """Return the take without the T-poses held near its ends, unless they are most of it."""
    total = len(human)
    opens = min([_CALIBRATION_WINDOW, total // 2, *(span.start for span in traversals)])
    closes = max([total - _CALIBRATION_WINDOW, total // 2, *(span.stop for span in traversals)])
    held, start, stop = _holds_t_pose(human), 0, total
    for pose in runs(_arms_out(human, 0.7)):  # from raising the arms to lowering them
        if runs(held[pose], int(0.6 * FPS)):
            if pose.start < opens and pose.stop < closes + FPS:
                start = min([pose.stop + 10, *(span.start for span in traversals)])
            elif pose.stop > closes and stop == total:
                stop = max([pose.start - 10, *(span.stop for span in traversals)])
    return slice(start, stop) if stop - start > max(0.4 * total, 2 * FPS) else slice(0, total)


def _holds_t_pose(human: HumanMotion) -> Bools:
    span = length(human.joint("l_wrist") - human.joint("r_wrist"))
    reach = sum(length(human.joint(f"{s}_wrist") - human.joint(f"{s}_shoulder")) for s in "lr")
    speeds = [length(velocity(human.joint(name))) for name in ("l_wrist", "r_wrist", "pelvis")]
    wide = (span > reach + 0.15) & (reach > 0.8)
    return np.asarray(_arms_out(human, 0.35) & wide & (np.max(speeds, axis=0) < 0.2))


def _arms_out(human: HumanMotion, tilt: float) -> Bools:
    """Return when both arms are within an angle of level, given as its sine."""
    arms = np.stack([human.joint(f"{s}_wrist") - human.joint(f"{s}_shoulder") for s in "lr"])
    return np.asarray((length(planar(arms)) > np.sqrt(1 - tilt**2) * length(arms)).all(axis=0))
