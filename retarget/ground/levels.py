"""The true height of each foothold, from measured heights that may drift.

Rises between successive footholds are trusted; the height that they add up to is not. It is set
right each time the person comes back to the floor.
"""

from dataclasses import dataclass

import numpy as np

from mocap2e1.retarget.ground.ramps import Ramp
from mocap2e1.retarget.ground.rests import TOE_HEIGHT, Rest
from mocap2e1.retarget.ground.signals import length, planar
from mocap2e1.units import FPS, Floats

SAME_LEVEL = 0.09
"""Footholds closer in height than this, in metres, are on one surface."""

SMALLEST_OBSTACLE = 0.13
"""A lower rise cannot be told from error in the capture. For the robot it is flat ground."""

LARGEST_SLIP = 0.3
"""If a standing foot's height changes by more than this, the take is broken there."""

_LARGEST_DRIFT = 0.35  # as a share of the descent over which it builds up
_FEW = 5  # footholds whose median gives a level's height on arriving or leaving


@dataclass(eq=False)
class Visit:
    """Successive footholds on one level surface."""

    holds: list[Rest]
    arrival: float  # the toes' measured height, less the slips so far
    departure: float
    level: float = 0.0  # the surface's true height
    misread: bool = False  # the floor, reached by a jump that the capture got wrong

    @property
    def frames(self) -> slice:
        return slice(self.holds[0].frames.start, max(hold.frames.stop for hold in self.holds))

    @property
    def places(self) -> Floats:
        return planar(np.array([hold.position for hold in self.holds]))


def find_slips(footholds: list[Rest]) -> Floats:
    """Return, for each foothold, how far the foot rose since its last one without going anywhere."""
    slips, last, supported_until = np.zeros(len(footholds)), dict[str, Rest](), 0
    for index, hold in enumerate(footholds):
        before = last.get(hold.joint)
        if before and supported_until <= hold.frames.start < before.frames.stop + FPS:
            rise = hold.height - before.height
            slips[index] = rise * (abs(rise) > 0.06 and hold.distance(before) < 0.12)
        last[hold.joint], supported_until = hold, max(supported_until, hold.frames.stop)
    return slips


def find_visits(footholds: list[Rest], ramps: list[Ramp]) -> list[Visit]:
    """Group the footholds that are on no ramp into visits, and find each one's level."""
    heights = np.array([hold.height for hold in footholds]) - np.cumsum(find_slips(footholds))
    on_ramp = {index for ramp in ramps for index in range(ramp.first, ramp.stop)}
    groups: list[list[int]] = []
    for index in sorted(set(range(len(footholds))) - on_ramp):
        recent = heights[groups[-1][-3:]].mean() if groups else np.inf
        if abs(heights[index] - recent) > SAME_LEVEL or index - 1 in on_ramp:
            groups.append([])
        groups[-1].append(index)
    visits = [
        Visit(
            [footholds[index] for index in group],
            arrival=float(np.median(heights[group[:_FEW]])),
            departure=float(np.median(heights[group[-_FEW:]])),
        )
        for group in groups
    ]
    if visits:
        _set_levels(visits)
    return visits


def _set_levels(visits: list[Visit]) -> None:
    rises = np.array([visit.arrival for visit in visits])
    rises -= [TOE_HEIGHT, *(visit.departure for visit in visits[:-1])]
    levels = np.cumsum(rises)
    if np.ptp(levels) < SMALLEST_OBSTACLE:
        return
    left_floor, floor_seen, error = 0, False, 0.0
    for index, visit in enumerate(visits):
        visit.level = float(levels[index] - error)
        climb = visits[max(left_floor - 1, 0) : index + 1]
        lowest_for_now = index + 1 == len(visits) or rises[index + 1] > 0
        if abs(visit.level) < SAME_LEVEL or (floor_seen and lowest_for_now and _is_floor(climb)):
            error += visit.level
            visit.misread = abs(visit.level) > SAME_LEVEL and _jumped_down(climb[-2], visit)
            _close_loop(climb, floor_seen)
            left_floor, floor_seen = index + 1, True
    lowest = min(visit.level for visit in visits)
    if lowest < -SMALLEST_OBSTACLE:  # the take began upstairs
        for visit in visits:
            visit.level -= lowest
    _flatten_bumps(visits)
    _match_revisits(visits)


def _is_floor(climb: list[Visit]) -> bool:
    """Tell whether the last of the visits since the floor is the floor again, read wrongly."""
    floor, *above, last = climb
    if not above or abs(last.level) > _LARGEST_DRIFT * max(visit.level for visit in above):
        return False
    gaps = [length(visit.places[-20:, None] - last.places[:20]).min() for visit in (floor, *above)]
    back_at_start = gaps[0] < 0.4 and gaps[0] < min(gaps[1:]) + 0.1
    walked_off = length(np.ptp(last.places, axis=0)) > 3
    return bool(back_at_start or walked_off or _jumped_down(above[-1], last))


def _jumped_down(top: Visit, landing: Visit) -> bool:
    airtime = (landing.frames.start - top.frames.stop) / FPS
    return bool(top.level - landing.level > 0.5 and 0.15 < airtime < 1)


def _close_loop(climb: list[Visit], from_floor: bool) -> None:
    """Bring the last visit to the floor. Suits misjudge drops, so those take the correction."""
    error = climb[-1].level
    drops = np.cumsum([0, *np.maximum(-np.diff([visit.level for visit in climb]), 0)])
    shares = drops / drops[-1] if from_floor and drops[-1] else np.ones(len(climb))
    for visit, share in list(zip(climb, shares, strict=True))[from_floor:]:
        visit.level -= float(share * error)
    climb[-1].level = 0.0


def _flatten_bumps(visits: list[Visit]) -> None:
    """Put on the floor whatever is reached from it without rising to an obstacle's height."""
    bump: list[Visit] = []
    for visit in [*visits, Visit([], 0, 0)]:
        bump.append(visit)
        if visit.level < 0.05:
            low = max(member.level for member in bump) < SMALLEST_OBSTACLE
            for member in bump if low else [visit]:
                member.level = 0.0
            bump = []


def _match_revisits(visits: list[Visit]) -> None:
    """Give a surface that the person comes back to, before the floor, the height that it had."""
    known: list[tuple[float, Floats]] = []
    for visit in visits:
        if not visit.level:
            known.clear()
            continue
        places = visit.places[:20]
        for level, earlier in known[-40:]:
            if abs(level - visit.level) < 0.07 and length(earlier[:, None] - places).min() < 0.7:
                visit.level = level
                break
        known.append((visit.level, places))
