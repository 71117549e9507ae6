"""The true height of each foothold, from measured heights that may drift.

Rises between successive footholds are trusted; the height that they add up to is not. It is set
right each time the person comes back to the floor.
"""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from mocap2e1.retarget.ground.ramps import Ramp
from mocap2e1.retarget.ground.rests import TOE_HEIGHT, Rest, around
from mocap2e1.retarget.ground.signals import length, overlap, planar
from mocap2e1.units import DT, FPS, Floats

SAME_LEVEL = 0.09
"""Footholds closer in height than this, in metres, are on one surface."""

SMALLEST_OBSTACLE = 0.13
"""A lower rise cannot be told from error in the capture. For the robot it is flat ground."""

LARGEST_SLIP = 0.3
"""If a standing foot's height changes by more than this, the take is broken there."""

_HIGHEST_TOE, _THICKEST_MAT = 0.04, 0.06  # m
_NOISE = 0.07  # m by which one surface's height may read wrong, with no drift at all
_LARGEST_DRIFT = 0.35  # as a share of the descent over which it builds up
_WIDEST_BOX = 3.0  # m; whoever lands from a jump and roams farther is on the floor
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
        return slice(self.holds[0].frames.start, max(hold.frames.stop for hold in self.holds[-9:]))

    @property
    def places(self) -> Floats:
        return planar(np.array([hold.position for hold in self.holds]))

    @property
    def doubt(self) -> float:
        """How much lower the surface may be, for a dancer's pointed toes or a lone step's noise."""
        return 0.06 * all(hold.on_tiptoe for hold in self.holds) + 0.02 * (len(self.holds) == 1)

    @property
    def is_wide(self) -> bool:
        return bool(length(np.ptp(self.places, axis=0)) > _WIDEST_BOX)

    def holds_in(self, frames: slice) -> list[Rest]:
        return [hold for hold in self.holds if overlap(hold.frames, frames)]


def find_slips(footholds: list[Rest]) -> Floats:
    """Return, for each foothold, how much of the rise to it is the capture's error.

    That is any rise without going anywhere, and a rise in flight too small for an obstacle.
    """
    slips, last, supported_until = np.zeros(len(footholds)), dict[str, Rest](), 0
    for index, hold in enumerate(footholds):
        before, airtime = last.get(hold.joint), (hold.frames.start - supported_until) * DT
        if before and airtime >= 0 and hold.frames.start < before.frames.stop + FPS:
            rise, step = hold.height - before.height, hold.height - footholds[index - 1].height
            if hold.distance(before) < 0.12 and abs(rise) > SAME_LEVEL:
                slips[index] = 0 if _is_back_down(hold, before, footholds) else rise
            elif airtime > 0.2 and all(_NOISE < abs(r) < SMALLEST_OBSTACLE for r in (rise, step)):
                slips[index] = step
        last[hold.joint], supported_until = hold, max(supported_until, hold.frames.stop)
    return slips


def _is_back_down(landing: Rest, takeoff: Rest, footholds: list[Rest]) -> bool:
    """Tell whether a foot fell to where the climb began. A suit may lose such a jump's length."""
    drop = takeoff.height - landing.height
    earlier = around(footholds, slice(takeoff.frames.start, 0), 60.0)
    return drop > 0.5 and any(
        abs(hold.height - landing.height) < _LARGEST_DRIFT * drop for hold in earlier
    )


def find_visits(footholds: list[Rest], ramps: list[Ramp], keep_drift: bool) -> list[Visit]:
    """Group the footholds that are on no ramp into visits, and find each one's level."""
    on_ramp = {index for ramp in ramps for index in range(ramp.first, ramp.stop)}
    slips = find_slips(footholds) * (not keep_drift)
    slips[[*on_ramp, *(ramp.stop for ramp in ramps)]] = 0
    heights = dict(zip(footholds, [h.height for h in footholds] - np.cumsum(slips), strict=True))
    groups: list[list[Rest]] = []
    for index, hold in enumerate(footholds):
        if index not in on_ramp:
            if not groups or index - 1 in on_ramp or _is_new_level(hold, groups[-1][-3:], heights):
                groups.append([])
            groups[-1].append(hold)
    visits = [_visit(group, heights) for group in groups]
    if keep_drift:
        for visit in visits:
            visit.level = visit.arrival - TOE_HEIGHT
    elif visits:
        _set_levels(visits)
    _flatten_bumps(visits)
    _match_revisits(visits)
    _add_mat(visits)
    return visits


def toe_height(visits: list[Visit]) -> float:
    """Return how far this rig's toe joint lies above the surface that it rests on."""
    return min(_floor_reading(visits), _HIGHEST_TOE)


def _floor_reading(visits: list[Visit]) -> float:
    """Return the toes' measured height on the floor, if it is plausible and does not drift."""
    heights = [hold.height for visit in visits if not visit.level for hold in visit.holds]
    if not heights or abs(median(heights[:3]) - median(heights[-3:])) > 0.03:
        return TOE_HEIGHT
    return median(heights) if 0 <= median(heights) <= _HIGHEST_TOE + _THICKEST_MAT else TOE_HEIGHT


def _is_new_level(hold: Rest, recent: list[Rest], heights: dict[Rest, float]) -> bool:
    """Tell whether a foot rose or sank by more than the planted feet crept meanwhile."""
    rise = heights[hold] - sum(heights[other] for other in recent) / len(recent)
    seconds = (hold.frames.start - recent[len(recent) // 2 - 1].frames.start) * DT
    crept = median(other.creep for other in (*recent, hold)) * min(seconds, 1.2)
    return min(abs(rise), abs(rise - crept)) > SAME_LEVEL


def _visit(holds: list[Rest], heights: dict[Rest, float]) -> Visit:
    measured = [float(heights[hold]) for hold in holds]
    return Visit(holds, arrival=median(measured[:_FEW]), departure=median(measured[-_FEW:]))


def _set_levels(visits: list[Visit]) -> None:
    rises = np.array([visit.arrival for visit in visits])
    rises -= [TOE_HEIGHT, *(visit.departure for visit in visits[:-1])]
    for index, (before, visit) in enumerate(pairwise(visits), 1):
        if abs(rises[index]) < LARGEST_SLIP and _is_same_ground(before, visit, len(visits) == 2):
            rises[index] = 0
    levels = np.cumsum(rises)
    if np.ptp(levels) < SMALLEST_OBSTACLE:
        return
    left_floor, floor_seen, error = 0, False, 0.0
    for index, visit in enumerate(visits):
        visit.level = float(levels[index] - error)
        climb = visits[max(left_floor - 1, 0) : index + 1]
        lowest_for_now = index + 1 == len(visits) or rises[index + 1] > 0
        if floor_seen and abs(visit.level) < SAME_LEVEL:
            drift = visit.level * min(len(visit.holds) / _FEW, 1) ** 2  # one foothold proves none
            for step, member in enumerate(climb):
                member.level -= drift * step / (len(climb) - 1)
            visit.level, left_floor, error = 0.0, index + 1, error + drift
        elif abs(visit.level) < SAME_LEVEL or (floor_seen and lowest_for_now and _is_floor(climb)):
            error += visit.level
            visit.misread = abs(visit.level) > SAME_LEVEL and jumped_down(climb[-2], visit)
            _close_loop(climb, floor_seen)
            left_floor, floor_seen = index + 1, True
    lowest = min(visit.level for visit in visits)
    if lowest < -SMALLEST_OBSTACLE:  # the take began upstairs
        for visit in visits:
            visit.level -= lowest


def _is_same_ground(before: Visit, after: Visit, alone: bool) -> bool:
    """Tell whether two nearby levels are one, misread.

    They are if they share their place, or if no real step leads from one to the other. A jump
    between them is doubted too, if the higher is too wide for a box, or if they are `alone`: no
    other step in the take bears the change out.
    """
    gaps = length(before.places[-40:, None] - after.places[:40])
    shared = min(gaps.shape) >= 4 and (gaps.min(axis=0) < 0.1).mean() > 0.5
    step = after.holds[0].height - before.holds[-1].height
    gradual = min(gaps.shape) >= 3 and abs(step) < SAME_LEVEL
    higher = max(before, after, key=lambda visit: visit.arrival)
    jumped = _airtime(before, after) > 0.25 and (alone or higher.is_wide)
    return bool(shared or gradual or jumped)


def _is_floor(climb: list[Visit]) -> bool:
    """Tell whether the last of the visits since the floor is the floor again, read wrongly."""
    floor, *above, last = climb
    if not above or abs(last.level) > _LARGEST_DRIFT * max(visit.level for visit in above):
        return False
    gaps = [length(v.places[-20:, None] - last.places[:20]).min() for v in (floor, *above[-40:])]
    back_at_start = gaps[0] < 0.4 and gaps[0] < min(gaps[1:]) + 0.1
    return bool(back_at_start or last.is_wide or jumped_down(above[-1], last))


def _airtime(before: Visit, after: Visit) -> float:
    return float((after.frames.start - before.frames.stop) * DT)


def jumped_down(top: Visit, landing: Visit) -> bool:
    """Tell whether the person flew from one level down to a much lower one."""
    return top.level - landing.level > 0.5 and 0.15 < _airtime(top, landing) < 1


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
            low = max(member.level - member.doubt for member in bump) < SMALLEST_OBSTACLE
            for member in bump if low else [visit]:
                member.level = 0.0
            bump = []


def _match_revisits(visits: list[Visit]) -> None:
    """Give a surface one height, however often the person comes back to it."""
    surfaces: list[tuple[Floats, list[Visit]]] = []  # where each was first stood on, and its visits
    for visit in (visit for visit in visits if visit.level):
        places = visit.places[:20]
        known = [
            members
            for where, members in surfaces[-40:]
            if abs(members[0].level - visit.level) < _NOISE
            and length(where[:, None] - places).min() < 0.7
        ]
        if known:
            min(known, key=lambda members: abs(members[0].level - visit.level)).append(visit)
        else:
            surfaces.append((places, [visit]))
    for _, members in surfaces:
        level = median(visit.level for visit in members for _ in visit.holds)
        for visit in members:
            visit.level = level


def _add_mat(visits: list[Visit]) -> None:
    """Measure the tops from the file's own floor, if the toes read too high above it for a rig."""
    mat = _floor_reading(visits) - toe_height(visits)
    for visit in visits:
        visit.level += mat * bool(visit.level)
