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

_TURNS = np.radians(np.arange(-44, 45, 4))
_EDGE = 0.015  # m of surface that lies beyond a loaded point, whatever passed there
_MARGINS = np.array([0.1, 0.3, 0.1, 0.3])  # m to spare ahead, left, behind and right, if free
_CLEARANCE = 0.035  # m left between the body and a face, where there is room
_CELL = 0.025  # m


def places(points: Floats) -> Places:
    """Return where (..., 3) points lie on the floor."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


@dataclass(frozen=True, eq=False)
class FreeSpace:
    """Where the body passed: a box that is taller than `ceiling` keeps `radius` from `place`."""

    place: Places  # (N,)
    ceiling: Floats
    radius: Floats

    @classmethod
    def swept_by(cls, human: HumanMotion, origin: complex, heading: complex) -> "FreeSpace":
        """Keep the lowest of the body's points in each cell of a grid laid at origin and heading."""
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
        return cls(place[kept], ceiling[kept], radius[kept])

    def around(self, points: Places, height: float, margin: float) -> "FreeSpace":
        """Return the part that a box of some height over some points could run into."""
        middle = points.mean()
        reach = np.abs(points - middle).max() + margin
        kept = (self.ceiling < height) & (np.abs(self.place - middle) < reach)
        return FreeSpace(self.place[kept], self.ceiling[kept], self.radius[kept])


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
        heading: The way that it is assumed to face, unless turning it fits much better.
        free: Where the body passed.
    """
    headings = heading * np.exp(1j * _TURNS)
    least, room = _room(loaded, headings, free.around(wanted, height, 0.6))
    hoped = np.maximum(_reaches(wanted, headings).max(axis=2), least)
    intrusion = np.maximum(-room.min(axis=0), 0)
    spare = np.maximum(room - _CLEARANCE, room / 2).clip(min=0)
    reach = np.minimum(least + spare, hoped + _MARGINS[:, None])

    cramped = 0.15 * (hoped + _MARGINS[:, None] - reach).sum(axis=0)
    uncovered = np.maximum(hoped - reach, 0).sum(axis=0)
    best = np.argmin(4 * intrusion + uncovered + cramped + 0.5 * np.abs(_TURNS))
    return Outline(complex(headings[best]), reach[:, best])


def least_intrusion(loaded: Places, height: float, heading: complex, free: FreeSpace) -> float:
    """Return how deep the body passes through the best box that covers the loaded places."""
    _, room = _room(loaded, heading * np.exp(1j * _TURNS), free.around(loaded, height, 0.15))
    return max(-float(room.min(axis=0).max()), 0.0)


def _room(loaded: Places, headings: Places, free: FreeSpace) -> tuple[Floats, Floats]:
    """Return how far each side must reach, and how much farther it may, as (4, headings).

    Each point of the body is kept out by the side that it lies farthest beyond.
    """
    least = _reaches(loaded, headings).max(axis=2) + _EDGE
    gaps = _reaches(free.place, headings) - least[..., None] - free.radius
    return least, np.where(gaps == gaps.max(axis=0), gaps, np.inf).min(axis=2, initial=np.inf)


def _reaches(points: Places, headings: Places) -> Floats:
    """Return (4, headings, points): how far each point lies ahead, left, behind and right."""
    local = points / headings[:, None]
    return np.stack([local.real, local.imag, -local.real, -local.imag])
