"""Where the ground steps up or down."""

from typing import NamedTuple

import numpy as np

from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats

LEAST_RISE = 0.15  # m; anything less is walked over

_SPACING, _WIDEST = 0.002, 3.0  # m between samples; m to either side
_INSET = 0.03  # m from an edge, at which its two levels are read


class Edge(NamedTuple):
    """A step across the way."""

    x: float
    y: float
    heading: float  # that meets it squarely
    before: float  # the ground's height
    after: float
    left: float  # m of the upper level to each side
    right: float

    @property
    def rise(self) -> float:
        return self.after - self.before


def edges_between(terrain: Terrain, start: Floats, end: Floats) -> list[Edge]:
    """Return the edges on the straight way between two (2,) points, in order."""
    length = float(np.linalg.norm(end - start))
    points = np.linspace(start, end, int(length / _SPACING) + 2)
    heights, edges = terrain.height(points), []
    for index in np.flatnonzero(np.abs(np.diff(heights)) >= LEAST_RISE):
        (before, after), place = heights[index : index + 2], points[index : index + 2].mean(axis=0)
        top, below = max(before, after), points[index + (after < before)]
        outward = terrain.nearest_surface([[*below, top - _INSET]])[1][0, :2]
        ahead = outward * np.sign(before - after)
        sideways = np.arange(0, _WIDEST, 0.01)[:, None] * [-ahead[1], ahead[0]]
        left, right = (
            0.01
            * np.argmin([*(terrain.height(place - _INSET * outward + way) > top - 0.05), False])
            for way in (sideways, -sideways)
        )
        edges.append(
            Edge(
                place[0],
                place[1],
                np.arctan2(ahead[1], ahead[0]),
                before,
                after,
                float(left),
                float(right),
            )
        )
    return edges
