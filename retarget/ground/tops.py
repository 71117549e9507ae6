"""The evidence for each box: the feet, hands, knees and seat that rested on its top."""

from dataclasses import dataclass, field

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.levels import SAME_LEVEL, Visit
from mocap2e1.retarget.ground.outlines import FreeSpace, Places, least_intrusion, places, unit
from mocap2e1.retarget.ground.rests import Rest
from mocap2e1.retarget.ground.signals import overlap, widened
from mocap2e1.retarget.ground.supports import Support
from mocap2e1.retarget.ground.survey import Survey
from mocap2e1.units import FPS

_LONGEST_STRIDE = 1.25  # m; footholds farther apart may be on separate boxes
_BRUSH = 0.12  # m that the body may seem to pass through a box before it is taken for two
_BRUSH_BETWEEN_VISITS = 0.05  # the person was on another level meanwhile, perhaps between the two
_SOLE = np.array([0.06, -0.24])  # m from the toe to the ends of the E1's foot, at a person's size
_OVERHANG = 0.07  # m by which the ball of a foot may pass the edge that it points over


@dataclass(frozen=True, eq=False)
class Top:
    """The evidence for one box."""

    level: float
    loaded: Places  # where weight rested
    wanted: Places  # the whole soles and palms around those
    ways: Places  # directions in which it was crossed or faced; the longer, the surer
    steps_up: Places = field(default_factory=lambda: np.empty((0, 2), complex))  # from, to
    visit: Visit | None = None  # the latest
    essential: bool = True  # or only a hand or knee, which may widen a box but makes none

    def __add__(self, other: "Top") -> "Top":
        return Top(
            self.level,
            np.concatenate([self.loaded, other.loaded]),
            np.concatenate([self.wanted, other.wanted]),
            np.concatenate([self.ways, other.ways]),
            np.concatenate([self.steps_up, other.steps_up]),
            other.visit or self.visit,
        )

    @property
    def heading(self) -> complex:
        """Boxes are crossed square to a face, so ways that differ by right angles agree."""
        agreed = np.sum(np.abs(self.ways) * np.exp(4j * np.angle(self.ways)))
        return self.along(unit(agreed) ** 0.25)

    def along(self, square: complex) -> complex:
        """Return whichever of a heading and its right angle lies more along the ways."""
        local = self.ways / square
        return square if np.abs(local.real).sum() >= np.abs(local.imag).sum() else square * 1j

    def gap(self, other: "Top") -> float:
        return float(np.abs(self.loaded[-50:, None] - other.loaded[-50:]).min())

    def adjoins(self, other: "Top", free: FreeSpace) -> bool:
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


def find_tops(take: Survey, frames: slice) -> list[Top]:
    """Return a top under each contact above the floor in some frames, the feet's first."""
    human, visits = take.human, take.visits
    feet = [
        _stood_on(human, hold, visit, visits[max(index - 1, 0) : index + 2])
        for index, visit in enumerate(visits)
        if visit.level
        for hold in visit.holds_in(frames)
    ]
    return feet + [_leaned_on(human, s) for s in take.supports if overlap(s.rest.frames, frames)]


def merge(tops: list[Top], free: FreeSpace) -> list[Top]:
    """Join the tops at one level that lie close together, unless the body passed between them."""
    boxes: list[tuple[Top, float]] = []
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


def foot_direction(human: HumanMotion, foot: Rest) -> complex:
    """Return the way from a resting toe's ankle to it."""
    return unit(places(foot.position) - _place(human, foot.neighbour("ankle"), foot))


def _stood_on(human: HumanMotion, hold: Rest, visit: Visit, neighbours: list[Visit]) -> Top:
    """Return the top under a foot. A visit's first and last know the steps to and from it."""
    toe, forward, facing = places(hold.position), foot_direction(human, hold), _facing(human, hold)
    wanted = np.append(toe + _SOLE * forward, _place(human, "pelvis", hold))
    ways, steps_up, overhang = [0.01 * facing], [], 0.02
    for other, end in ((neighbours[0], 0), (neighbours[-1], -1)):
        if other is visit or hold is not visit.holds[end]:
            continue
        step, rise = other.holds[-1 - end], other.level - visit.level
        way = _way(human, *((hold, step) if end else (step, hold)))
        ways += [abs(rise) * way, 0.5 * abs(rise) * facing]
        if rise > 0 and hold.distance(step) < _LONGEST_STRIDE:
            steps_up.append((toe, places(step.position)))
        if rise < 0 and ((places(step.position) - toe) / forward).real > 0:
            overhang = _OVERHANG
    loaded = np.array([toe - overhang * forward])
    return Top(visit.level, loaded, wanted, np.array(ways), np.reshape(steps_up, (-1, 2)), visit)


def _leaned_on(human: HumanMotion, support: Support) -> Top:
    rest = support.rest
    place, facing = places(rest.position), _facing(human, rest)
    wanted, way = place + 0.08 * facing * np.array([1, -1]), 0.1 * facing
    if support.alone and rest.joint != "pelvis":  # a vaulting box reaches under the body
        path = places(human.joint("pelvis")[rest.frames.start : rest.frames.stop + FPS // 2])
        wanted, way = np.append(wanted, path[np.abs(path - place).argmin()]), path[-1] - path[0]
    return Top(support.level, np.array([place]), wanted, np.array([way]), essential=support.alone)


def _way(human: HumanMotion, earlier: Rest, later: Rest) -> complex:
    """Return the direction of a step between two footholds, free of the feet's zigzag."""
    step = slice(min(earlier.frames.stop, later.frames.start), later.frames.start + 10)
    path = places(human.joint("pelvis")[widened(step, 15)])
    return unit(path[-1] - path[0]) * min(abs(path[-1] - path[0]) / 0.6, 2) ** 2


def _facing(human: HumanMotion, rest: Rest) -> complex:
    return unit(_place(human, "l_hip", rest) - _place(human, "r_hip", rest)) * -1j


def _place(human: HumanMotion, joint: str, during: Rest) -> complex:
    return complex(places(human.joint(joint)[during.frames]).mean())
