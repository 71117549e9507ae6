"""Support candidates: the places on an obstacle's top that a hand or a knee could rest on."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from mocap2e1.robot.names import HANDS, KNEES
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats

SPACING, SUPPRESSION = 0.025, 0.10  # m between samples; m between the candidates that are kept
HEIGHTS = (0.30, 1.10)  # m, of the surfaces that count
CELL, PER_CELL, PER_LIMB = 1.0, 32, 8  # m; the most candidates in such a square, and in reach

_LEVEL = 0.01  # m that the surface under a footprint may be off by
_OUTLINE = np.array(list(product((-0.5, 0, 0.5), repeat=2)))
_SCALES = np.array([1, 1.5, 2, 2.5])  # of the footprint: the more of them fit, the higher the score
_CONSIDERED = 24  # nearest candidates, of which those in reach are kept


class Limb(NamedTuple):
    footprint: tuple[float, float]  # m along x and y
    reach: tuple[float, float, float]  # half axes of an ellipsoid about its root: ahead, left, up


HAND = Limb(footprint=(0.12, 0.08), reach=(0.75, 0.4, 0.7))
KNEE = Limb(footprint=(0.10, 0.07), reach=(0.55, 0.25, 0.5))
LIMBS = (
    *((HAND, hand.replace("elbow_yaw", "shoulder_roll"), hand) for hand in HANDS),
    *((KNEE, knee.replace("knee", "hip_pitch"), knee) for knee in KNEES),
)
"""Each limb, with the links at its root and at its end."""


def quality(terrain: Terrain, limb: Limb, points: Floats) -> Floats:
    """Return how well (N, 2) places bear a limb: 0 if its footprint overhangs, 1 well inside."""
    probes = (_SCALES[:, None, None] * _OUTLINE * limb.footprint).reshape(-1, 2)
    heights = terrain.height(points[:, None] + probes).reshape(len(points), len(_SCALES), 9)
    top = heights[:, 0, 4]
    fits = np.all(np.abs(heights - top[:, None, None]) <= _LEVEL, axis=2)
    return fits.cumprod(axis=1).mean(axis=1) * ((HEIGHTS[0] <= top) & (top <= HEIGHTS[1]))


class Candidates:
    """One limb's candidates on a terrain: (K, 3) `points`, and their `scores`."""

    def __init__(self, terrain: Terrain, limb: Limb) -> None:
        self.limb = limb
        cells = {
            cell
            for low, high in np.floor(terrain.packed.bounds[..., :2] / CELL).astype(int)
            for cell in product(*map(range, low, high + 1))
        }
        rows = np.empty((0, 3))
        for cell in sorted(cells):
            rows = np.vstack([rows, _best_in_cell(terrain, limb, CELL * np.array(cell), rows)])
        self.points = np.column_stack([rows[:, :2], terrain.height(rows[:, None, :2])[:, 0]])
        self.scores = rows[:, 2]
        self._tree = KDTree(self.points)

    def in_reach(self, roots: Floats, ends: Floats, headings: Floats) -> tuple[Floats, Floats]:
        """Return the (N, 8, 3) reachable points nearest to limbs' ends, and their (N, 8) scores.

        `roots` are the (N, 3) shoulders or hips. Where fewer are in reach, the rest score 0.
        """
        found = self._tree.query(ends, _CONSIDERED)[1]
        points = np.vstack([self.points, np.zeros(3)])[found]
        scores = np.append(self.scores, 0)[found] * self._reaches(roots, headings, points)
        kept = np.argsort(scores == 0, axis=1, kind="stable")[:, :PER_LIMB]
        return np.take_along_axis(points, kept[..., None], 1), np.take_along_axis(scores, kept, 1)

    def _reaches(self, roots: Floats, headings: Floats, points: Floats) -> Bools:
        x, y, z = np.moveaxis(points - roots[:, None], -1, 0)
        level = (x + 1j * y) * np.exp(-1j * headings)[:, None]
        return np.sum((np.dstack([level.real, level.imag, z]) / self.limb.reach) ** 2, axis=-1) <= 1


candidates_on = lru_cache(maxsize=4)(Candidates)


def _best_in_cell(terrain: Terrain, limb: Limb, corner: Floats, taken: Floats) -> Floats:
    """Return rows of x, y and score, by non-maximum suppression. `taken` are other cells' rows."""
    marks = np.arange(SPACING / 2, CELL, SPACING)
    grid = corner + np.stack(np.meshgrid(marks, marks, indexing="ij"), axis=-1).reshape(-1, 2)
    points = grid[terrain.height(grid) >= HEIGHTS[0]]
    scores, places = quality(terrain, limb, points), points @ [1, 1j]
    beside = taken[np.abs(taken[:, :2] - corner - CELL / 2).max(axis=1) < CELL / 2 + SUPPRESSION]
    apart = np.abs(places[:, None] - beside[:, :2] @ [1, 1j]) > SUPPRESSION - 1e-6
    left, kept = scores * apart.all(axis=1), list[int]()
    while left.any() and len(kept) < PER_CELL:
        kept.append(int(left.argmax()))
        left *= np.abs(places - places[kept[-1]]) > SUPPRESSION - 1e-6
    return np.column_stack([points, scores])[kept]
