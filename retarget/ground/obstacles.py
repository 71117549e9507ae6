"""Build the boxes and ramps that carried a person through part of a take."""

from dataclasses import dataclass, field

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.levels import SAME_LEVEL, Visit
from mocap2e1.retarget.ground.outlines import (
    FreeSpace,
    Outline,
    Places,
    fit_outline,
    least_intrusion,
    places,
)
from mocap2e1.retarget.ground.rests import Rest
from mocap2e1.retarget.ground.signals import overlap, widened
from mocap2e1.retarget.ground.supports import Support
from mocap2e1.retarget.ground.survey import Slope, Survey
from mocap2e1.terrain import Solid
from mocap2e1.units import FPS

_LONGEST_STRIDE = 1.25  # m; footholds farther apart may be on separate boxes
_BRUSH = 0.12  # m that the body may seem to pass through a box before it is taken for two
_BRUSH_BETWEEN_VISITS = 0.05  # the person was on another level meanwhile, perhaps between the two
_SOLE = np.array(
    [0.06, -0.24]
)  # m from the toe to the ends of the robot's foot, at a person's size
_OVERHANG = 0.07  # m by which the ball of a foot may pass the edge that it points over
_ALIKE = np.radians(25)  # a step that faces within this of the one above is built square to it


@dataclass(frozen=True, eq=False)
class _Top:
    """The evidence for one box."""

    level: float
    loaded: Places
    wanted: Places
    ways: Places  # directions in which it was crossed or faced; the longer, the surer
    steps_up: Places = field(default_factory=lambda: np.empty((0, 2), complex))  # from, to
    visit: Visit | None = None  # the latest
    essential: bool = True  # or only a hand or knee, which may widen a box but makes none

    def __add__(self, other: "_Top") -> "_Top":
        names = ("loaded", "wanted", "ways", "steps_up")
        joined = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names
        }
        return _Top(self.level, **joined, visit=other.visit or self.visit)

    @property
    def heading(self) -> complex:
        """Boxes are crossed square to a face, so ways that differ by right angles agree."""
        square = np.exp(
            0.25j * np.angle(np.sum(np.abs(self.ways) * np.exp(4j * np.angle(self.ways))))
        )
        return self.along(complex(square))

    def along(self, square: complex) -> complex:
        """Return whichever of a heading and its right angle lies more along the ways."""
        local = self.ways / square
        return square if np.abs(local.real).sum() >= np.abs(local.imag).sum() else square * 1j

    def gap(self, other: "_Top") -> float:
        return float(np.abs(self.loaded[-50:, None] - other.loaded[-50:]).min())

    def adjoins(self, other: "_Top", free: FreeSpace) -> bool:
        """Tell whether two tops are within a stride, and no foot stood lower down between them."""
        mine, theirs = self.loaded[-50:], other.loaded[-50:]
        gaps = np.abs(mine[:, None] - theirs)
        if not _LONGEST_STRIDE / 2 < gaps.min() < _LONGEST_STRIDE:
            return bool(gaps.min() < _LONGEST_STRIDE)
        start, end = np.unravel_index(gaps.argmin(), gaps.shape)
        between = np.linspace(mine[start], theirs[end], 7)[2:-2]
        soles = free.place[free.planted & (free.ceiling < self.level - SAME_LEVEL)]
        return bool(np.abs(soles[:, None] - between).min(initial=1) > 0.12)

    def intrusion(self, free: FreeSpace) -> float:
        return least_intrusion(self.loaded, self.level, self.heading, free)


def build_solids(take: Survey, frames: slice) -> list[Solid]:
    """Return the obstacles that the person used in some frames, clear of the body throughout."""
    human, visits = take.human, take.visits
    tops = [
        top
        for index, visit in enumerate(visits)
        if visit.level and overlap(visit.frames, frames)
        for top in _stood_on(human, visit, visits[max(index - 1, 0) : index + 2], frames)
    ]
    tops += [_leaned_on(human, s) for s in take.supports if overlap(s.rest.frames, frames)]
    ramps = [_ramp(slope) for slope in take.slopes if overlap(slope.frames, frames)]
    if not tops:
        return ramps
    soles = [
        (point.real, point.imag, visit.level)
        for visit in visits
        if overlap(visit.frames, frames)
        for hold in visit.holds
        if overlap(hold.frames, frames)
        for point in places(hold.position) + np.array([0, -0.09, -0.18]) * _forward(human, hold)
    ]
    free = FreeSpace.swept_by(
        human[frames], np.reshape(soles, (-1, 3)), tops[0].loaded[0], _unit(tops[0].ways[0])
    )
    return _boxes(_merge(tops, free), free) + ramps


def _stood_on(
    human: HumanMotion, visit: Visit, neighbours: list[Visit], frames: slice
) -> list[_Top]:
    """Return a top under each foot of a visit. The first and last know the steps to and from it."""
    tops = []
    for hold in (hold for hold in visit.holds if overlap(hold.frames, frames)):
        toe, forward = places(hold.position), _forward(human, hold)
        wanted = np.append(toe + _SOLE * forward, _place(human, "pelvis", hold))
        ways, steps_up, overhang = [0.01 * _facing(human, hold)], [], 0.02
        for other, end in ((neighbours[0], 0), (neighbours[-1], -1)):
            if other is not visit and hold is visit.holds[end]:
                step, rise = other.holds[-1 - end], other.level - visit.level
                way = _way(human, *((hold, step) if end else (step, hold)))
                ways += [abs(rise) * way, 0.5 * abs(rise) * _facing(human, hold)]
                if rise > 0 and hold.distance(step) < _LONGEST_STRIDE:
                    steps_up.append((toe, places(step.position)))
                if rise < 0 and ((places(step.position) - toe) / forward).real > 0:
                    overhang = _OVERHANG
        loaded, steps = np.array([toe - overhang * forward]), np.reshape(steps_up, (-1, 2))
        tops.append(_Top(visit.level, loaded, wanted, np.array(ways), steps, visit))
    return tops


def _leaned_on(human: HumanMotion, support: Support) -> _Top:
    rest = support.rest
    place, facing = places(rest.position), _facing(human, rest)
    wanted, way = place + 0.08 * facing * np.array([1, -1]), 0.1 * facing
    if support.alone and rest.joint != "pelvis":  # a vaulting box reaches under the body
        path = places(human.joint("pelvis")[rest.frames.start : rest.frames.stop + FPS // 2])
        wanted, way = np.append(wanted, path[np.abs(path - place).argmin()]), path[-1] - path[0]
    return _Top(support.level, np.array([place]), wanted, np.array([way]), essential=support.alone)


def _merge(tops: list[_Top], free: FreeSpace) -> list[_Top]:
    """Join the tops at one level that lie close together, unless the body passed between them."""
    boxes: list[tuple[_Top, float]] = []
    for top in tops:
        own = top.intrusion(free) if top.essential else 0.0
        near = [
            index
            for index, (box, _) in enumerate(boxes)
            if abs(box.level - top.level) < 0.06 and box.adjoins(top, free)
        ]
        for index in sorted(near, key=lambda index: boxes[index][0].gap(top))[:3]:
            box, intrusion = boxes[index]
            joined = box + top
            brush = _BRUSH if joined.visit is box.visit else _BRUSH_BETWEEN_VISITS
            if (depth := joined.intrusion(free)) <= max(intrusion + 0.005, own, brush):
                boxes[index] = joined, depth
                break
        else:
            boxes += [(top, own)] * top.essential
    return [box for box, _ in boxes]


def _boxes(tops: list[_Top], free: FreeSpace) -> list[Solid]:
    """Outline the tops from the highest down, so that each step is built against the next."""
    built: list[tuple[float, Outline]] = []
    for top in sorted(tops, key=lambda top: -top.level):
        wanted, heading = [top.wanted], top.heading
        for start, end in top.steps_up[:8]:
            stride = np.linspace(start, end, 20)
            for level, above in built:
                if level > top.level and (inside := stride[above.covers(stride)]).size:
                    wanted.append(inside[:1])
                    if abs(np.angle((heading / above.heading) ** 4)) < 4 * _ALIKE:
                        heading = 3 * top.along(above.heading)
        built.append(
            (top.level, fit_outline(top.loaded, np.concatenate(wanted), top.level, heading, free))
        )
    return [outline.solid(level) for level, outline in reversed(built)]


def _ramp(slope: Slope) -> Solid:
    """Return a wedge under a slope's holds, with a short landing that meets the level above."""
    ramp, gradient = slope.ramp, complex(*slope.ramp.gradient)
    origin, uphill = places(ramp.origin), _unit(gradient)
    across = ((places(np.array([hold.position for hold in slope.holds])) - origin) / uphill).imag
    foot, crest = ((level - ramp.origin[2]) / abs(gradient) for level in (slope.low, slope.high))
    side = [
        (foot, 0),
        (foot, slope.low),
        (crest, slope.high),
        (crest + 0.4, slope.high),
        (crest + 0.4, 0),
    ]
    corners = [
        (origin + uphill * complex(along, aside), height)
        for along, height in dict.fromkeys(side)
        for aside in (across.min() - 0.45, across.max() + 0.45)
    ]
    return Solid(np.array([(place.real, place.imag, height) for place, height in corners]))


def _way(human: HumanMotion, earlier: Rest, later: Rest) -> complex:
    """Return the direction of a step between two footholds, free of the feet's zigzag."""
    step = slice(min(earlier.frames.stop, later.frames.start), later.frames.start + 10)
    path = places(human.joint("pelvis")[widened(step, 15)])
    return _unit(path[-1] - path[0]) * min(abs(path[-1] - path[0]) / 0.6, 2) ** 2


def _forward(human: HumanMotion, foot: Rest) -> complex:
    return _unit(places(foot.position) - _place(human, foot.neighbour("ankle"), foot))


def _facing(human: HumanMotion, rest: Rest) -> complex:
    return _unit(_place(human, "l_hip", rest) - _place(human, "r_hip", rest)) * -1j


def _place(human: HumanMotion, joint: str, during: Rest) -> complex:
    return complex(places(human.joint(joint)[during.frames]).mean())


def _unit(direction: complex | Places) -> complex:
    return complex(np.exp(1j * np.angle(direction)))
