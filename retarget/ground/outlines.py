"""Fit a box's outline between what it must carry and the space that the body passed through.

Places on the floor are complex numbers here, so that turning one is a product.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.signals import length
from mocap2e1.terrain import Solid
from mocap2e1.units import Bools, Floats

Places = NDArray[np.complexfloating[Any, Any]]

_LENGTHWAYS, _SIDEWAYS = slice(0, 4, 2), slice(1, 4, 2)  # of the sides ahead, left, behind, right
_TURNS = np.radians(np.arange(-44, 45, 4))
_EDGE = 0.015  # m of surface that lies beyond a loaded point, whatever passed there
_MARGIN = 0.3  # m beyond what a box should cover, or halfway to the body if that is nearer
_FOOTING = np.array([0.1, 0.07, 0.1, 0.07])[:, None]  # m of that cover which a foot cannot spare
_CLEARANCE = 0.035  # m left between the body and a face, where there is room
_SOLE_RADIUS = 0.045  # m
_GRAZE = 0.06  # m that the room around a foot may cut into a top, or under a nosing
_CELL = 0.025  # m


def places(points: Floats) -> Places:
    """Return where (..., 3) points lie on the floor."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def unit(direction: complex | Places) -> complex:
    return complex(np.exp(1j * np.angle(direction)))


@dataclass(frozen=True, eq=False)
class FreeSpace:
    """Where the body passed: a box that is taller than `ceiling` keeps `radius` from `place`."""

    place: Places  # (N,)
    ceiling: Floats
    radius: Floats
    planted: Bools  # a sole that bears weight, and so cannot be lifted out of the way

    @classmethod
    def swept_by(
        cls, human: HumanMotion, soles: Floats, origin: complex, heading: complex
    ) -> "FreeSpace":
        """Keep the body's lowest point in each cell of a grid, and (N, 3) points of planted soles.

        The grid lies at `origin` along `heading`, so that it turns and moves with the take.
        """
        joint = human.joint
        parts = [(joint(name), 0.0, 0.1) for name in ("pelvis", "spine", "neck", "head")]
        for side in "lr":  # each point, how far it may seem to sink into a top, and its radius
            toe, ankle, knee, hip = (
                joint(f"{side}_{name}") for name in ("toe", "ankle", "knee", "hip")
            )
            forward = (toe - ankle) * (1, 1, 0) / (length(toe - ankle)[:, None] + 1e-9)
            parts += [
                (toe + 0.04 * forward, 0.03, 0.02),
                (ankle - 0.02 * forward, 0.0, 0.04),
                ((ankle + knee) / 2, 0.0, 0.05),
                (knee, 0.0, 0.06),
                ((knee + hip) / 2, 0.0, 0.07),
                (joint(f"{side}_elbow"), 0.0, 0.04),
                (joint(f"{side}_hand"), 0.12, 0.03),
            ]
        place = np.concatenate([places(path) for path, _, _ in parts])
        ceiling = np.concatenate([path[:, 2] + slack for path, slack, _ in parts])
        radius = np.repeat([radius for _, _, radius in parts], len(human))
        local = (place - origin) / heading / _CELL
        cell = np.round(local.real) * 1e6 + np.round(local.imag)
        order = np.argsort(ceiling)
        kept = order[np.unique(cell[order], return_index=True)[1]]
        return cls(
            np.append(place[kept], places(soles)),
            np.append(ceiling[kept], soles[:, 2] + 0.01),
            np.append(radius[kept], np.full(len(soles), _SOLE_RADIUS)),
            np.arange(len(kept) + len(soles)) >= len(kept),
        )

    def around(self, points: Places, height: float, margin: float) -> "FreeSpace":
        """Return the part that a box of some height over some points could run into."""
        middle = points.mean()
        reach = np.abs(points - middle).max() + margin
        kept = (self.ceiling < height) & (np.abs(self.place - middle) < reach)
        return FreeSpace(
            self.place[kept], self.ceiling[kept], self.radius[kept], self.planted[kept]
        )

    def depths(self, height: float) -> Floats:
        """Return how far each point would have to rise to pass over a box."""
        return np.where(self.planted, np.inf, height - self.ceiling)


@dataclass(frozen=True, eq=False)
class Outline:
    """A rectangle on the floor."""

    heading: complex  # of unit length
    reach: Floats  # (4,) m from the world's origin to its sides: ahead, left, behind, right

    def covers(self, points: Places) -> Bools:
        inside = _reaches(points, np.array([self.heading]))[:, 0] <= self.reach[:, None]
        return np.asarray(inside.all(axis=0))

    def solid(self, height: float) -> Solid:
        middle = complex(*(self.reach[:2] - self.reach[2:]) / 2) * self.heading
        size = (*(self.reach[:2] + self.reach[2:]), height)
        return Solid.block((middle.real, middle.imag), size, float(np.angle(self.heading)))


def fit_outline(
    loaded: Places, wanted: Places, height: float, heading: complex, free: FreeSpace
) -> Outline:
    """Return the rectangle that best suits a box.

    Args:
        loaded: Where weight rested. The rectangle always covers these.
        wanted: What it covers too, with a margin, as far as the body leaves room.
        height: The box's.
        heading: The way that it is assumed to face, unless turning it fits much better. The longer
            this vector, the better a turn must fit.
        free: Where the body passed.
    """
    headings = heading / abs(heading) * np.exp(1j * _TURNS)
    free = free.around(wanted, height, 2 * _MARGIN)
    least, gaps = _gaps(loaded, headings, free)
    intrusion = _intrusion(gaps, free.depths(height))
    gaps = _usable(gaps, free.depths(height))
    hoped = np.maximum(_reaches(wanted, headings).max(axis=2) - least, 0)
    hoped[_SIDEWAYS] = np.maximum(hoped[_SIDEWAYS], _FOOTING[_SIDEWAYS])

    # Growing sideways first suits stairs; growing lengthways first suits a beam or a lone step.
    grown = np.zeros((2, *least.shape))
    grown[1, _SIDEWAYS] = np.minimum(_room(gaps, grown[1], _SIDEWAYS), _FOOTING[_SIDEWAYS])
    grown[1, _LENGTHWAYS] = np.minimum(_room(gaps, grown[1], _LENGTHWAYS), hoped[_LENGTHWAYS])
    for growth in grown:
        for sides in (_SIDEWAYS, _LENGTHWAYS):
            room = _room(gaps, growth, sides)
            spare = np.clip((room - hoped[sides]) / 2, 0, _MARGIN)
            growth[sides] = np.minimum(room, hoped[sides] + spare)

    unsafe = np.maximum(np.minimum(hoped, _FOOTING) - grown, 0).sum(axis=1)
    uncovered = np.maximum(hoped - grown, 0).sum(axis=1)
    narrow = (hoped + _MARGIN - grown)[:, _SIDEWAYS].sum(axis=1)
    turned = abs(heading) * np.abs(_TURNS)
    costs = 4 * intrusion + 2 * unsafe + 0.5 * uncovered + 0.3 * narrow + 0.5 * turned
    order, best = np.unravel_index(costs.argmin(), costs.shape)
    return Outline(complex(headings[best]), (least + grown[order])[:, best])


def least_intrusion(loaded: Places, height: float, heading: complex, free: FreeSpace) -> float:
    """Return how deep the body passes through the best box that covers the loaded places."""
    free = free.around(loaded, height, 0.15)
    _, gaps = _gaps(loaded, heading * np.exp(1j * _TURNS), free)
    return float(_intrusion(gaps, free.depths(height)).min())


def _gaps(loaded: Places, headings: Places, free: FreeSpace) -> tuple[Floats, Floats]:
    """Return how far each side must reach, (4, headings), and the body's gaps to it, (..., N)."""
    least = _reaches(loaded, headings).max(axis=2) + _EDGE
    return least, _reaches(free.place, headings) - least[..., None] - free.radius


def _intrusion(gaps: Floats, depths: Floats) -> Floats:
    """Return the body's deepest way into the least box, given its (N,) depths below the top."""
    return np.minimum(-gaps.max(axis=0), depths).max(axis=1, initial=0)


def _usable(gaps: Floats, depths: Floats) -> Floats:
    """Return the gaps that a box may grow into.

    A point that is inside already stops the side nearest to it, unless it only grazes the top.
    """
    outside = gaps.max(axis=0)
    usable = np.where((gaps == outside) & (outside < 0), np.where(depths < _GRAZE, 9, 0), gaps)
    ends = usable[_LENGTHWAYS]
    ends[(ends < 0) & (ends > -_GRAZE)] = 0
    return usable - np.clip(usable / 2, 0, _CLEARANCE)


def _room(gaps: Floats, growth: Floats, sides: slice) -> Floats:
    """Return how far two opposite sides may grow before they meet the body, as (2, headings)."""
    others = _SIDEWAYS if sides == _LENGTHWAYS else _LENGTHWAYS
    abreast = (gaps[others] < growth[others, :, None]).all(axis=0)
    return gaps[sides].min(axis=2, where=abreast & (gaps[sides] >= 0), initial=np.inf)


def _reaches(points: Places, headings: Places) -> Floats:
    """Return (4, headings, points): how far each point lies ahead, left, behind and right."""
    local = points / headings[:, None]
    return np.stack([local.real, local.imag, -local.real, -local.imag])
