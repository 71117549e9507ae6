"""Support candidates: the places on an obstacle's top that a hand or a knee could rest on."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mocap2e1.robot.names import HANDS, KNEES, link_ids
from mocap2e1.sim import rotations
from mocap2e1.sim.ground import Ground
from mocap2e1.sim.state import as_array, as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats

SPACING, SUPPRESSION = 0.025, 0.10  # m between samples; m between the candidates that are kept
HEIGHTS = (0.30, 1.10)  # m, of the surfaces that count
CELL, PER_CELL, PER_LIMB = 1.0, 32, 8  # m; the most candidates in such a square, and in reach

_LEVEL = 0.01  # m that the surface under a footprint may be off by
_NEIGHBOURS = torch.tensor(list(product((-1, 0, 1), repeat=2)))
_OUTLINE = _NEIGHBOURS / 2
_SCALES = torch.tensor([1, 1.5, 2, 2.5])  # of the footprint: the more fit, the higher the score
_KEY = torch.tensor([2**31, 1])  # makes one number of a cell's two, in their order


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


def quality(ground: Ground, limb: Limb, points: Tensor) -> Tensor:
    """Return how well (..., 2) places bear a limb: 0 if its footprint overhangs, 1 well inside."""
    probes = (_SCALES[:, None, None] * _OUTLINE * torch.tensor(limb.footprint)).view(-1, 2)
    heights = ground.height(points[..., None, :] + probes).unflatten(-1, (len(_SCALES), 9))
    top = heights[..., 0, 4]
    fits = ((heights - top[..., None, None]).abs() <= _LEVEL).all(dim=-1).float()
    return fits.cumprod(-1).mean(-1) * ((HEIGHTS[0] <= top) & (top <= HEIGHTS[1]))


class Candidates:
    """One limb's candidates on a terrain: (K, 3) `points`, and their `scores`."""

    def __init__(self, ground: Ground, limb: Limb) -> None:
        self.limb = limb
        cells = sorted(
            {
                cell
                for low, high in np.floor(ground.terrain.packed.bounds[..., :2] / CELL).astype(int)
                for cell in product(*map(range, low, high + 1))
            }
            or {(0, 0)}
        )
        rows, table = np.empty((0, 3)), np.zeros((len(cells) + 1, PER_CELL, 4))
        for index, cell in enumerate(cells):
            best = _best_in_cell(ground, limb, CELL * np.array(cell), rows)
            rows, table[index, : len(best), [0, 1, 3]] = np.vstack([rows, best]), best.T
        self._table = as_tensor(table)  # x, y, z and score; the last cell stands for any empty one
        self._table[..., 2] = ground.height(self._table[..., :2])
        self._keys = (torch.tensor(cells) * _KEY).sum(dim=1)
        kept = self._table[self._table[..., 3] > 0]
        self.points, self.scores = kept[:, :3], kept[:, 3]

    def in_reach(self, roots: Tensor, ends: Tensor, headings: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (N, 8, 3) reachable points nearest to limbs' ends, and their (N, 8) scores.

        `roots` are the (N, 3) shoulders or hips. Where fewer are in reach, the rest score 0.
        """
        rows = self._around(roots)
        points = rows[..., :3]
        from_root = rotations.in_heading_axes(rotations.about_z(headings), points - roots[:, None])
        scores = rows[..., 3] * ((from_root / torch.tensor(self.limb.reach)).norm(dim=-1) <= 1)
        distance = torch.where(scores > 0, (points - ends[:, None]).norm(dim=-1), torch.inf)
        kept = distance.topk(PER_LIMB, largest=False).indices
        return points.take_along_dim(kept[..., None], dim=1), scores.gather(1, kept)

    def _around(self, places: Tensor) -> Tensor:
        """Return the table's rows for the nine cells around each place, which no reach leaves."""
        cells = (places[:, None, :2] / CELL).floor().long() + _NEIGHBOURS
        keys = (cells * _KEY).sum(dim=-1)
        found = torch.searchsorted(self._keys, keys).clamp(max=len(self._keys) - 1)
        return self._table[torch.where(self._keys[found] == keys, found, -1)].flatten(1, 2)


def within_reach(
    terrain: Terrain, link_pos: Floats, heading: Floats
) -> Iterator[tuple[Limb, str, Floats]]:
    """Yield each limb of one robot, the link at its end, and the candidates that it can reach."""
    for limb, root, end in LIMBS:
        places = link_pos[link_ids(root)], link_pos[link_ids(end)], heading
        points, scores = _candidates_on(terrain, limb).in_reach(*map(as_tensor, places))
        yield limb, end, as_array(points[scores > 0])


@lru_cache(maxsize=4)
def _candidates_on(terrain: Terrain, limb: Limb) -> Candidates:
    return Candidates(Ground(terrain), limb)


def _best_in_cell(ground: Ground, limb: Limb, corner: Floats, taken: Floats) -> Floats:
    """Return rows of x, y and score, by non-maximum suppression. `taken` are other cells' rows."""
    marks = np.arange(SPACING / 2, CELL, SPACING)
    grid = corner + np.stack(np.meshgrid(marks, marks, indexing="ij"), axis=-1).reshape(-1, 2)
    points = grid[ground.terrain.height(grid) >= HEIGHTS[0]]
    scores, places = as_array(quality(ground, limb, as_tensor(points))), points @ [1, 1j]
    beside = taken[np.abs(taken[:, :2] - corner - CELL / 2).max(axis=1) < CELL / 2 + SUPPRESSION]
    apart = np.abs(places[:, None] - beside[:, :2] @ [1, 1j]) > SUPPRESSION - 1e-6
    left, kept = scores * apart.all(axis=1), list[int]()
    while left.any() and len(kept) < PER_CELL:
        kept.append(int(left.argmax()))
        left *= np.abs(places - places[kept[-1]]) > SUPPRESSION - 1e-6
    return np.column_stack([points, scores])[kept]
