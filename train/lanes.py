"""The training ground: rows of obstacles, and for each edge the move that fits it best."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from mocap2e1.sim.device import ground_of
from mocap2e1.sim.state import as_array, as_tensor
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train.courses import HEIGHTS
from mocap2e1.train.edges import Edge, edges_between
from mocap2e1.train.references import References

_ROWS, _IN_A_ROW = 26, 5
_RUN_UP = 3.0  # m before a row
_APART = 8.0  # m between rows: beyond the camera's range
_NOWHERE = 1e4  # m; each row begins and ends with two edges this far off, of no height
_TOPS = (  # the least and the most depth and width of a band, a wide platform and a narrow one
    ((0.43, 3.0), (0.57, 3.0)),
    ((0.5, 3.0), (2.0, 3.0)),
    ((0.6, 0.92), (1.3, 1.2)),
)
_SIDE_ROOM = 0.45  # m to keep between the base and an obstacle's side


class Lanes:
    """A table of edges, row after row. Robots go along +x, so the edge after `i` is `i + 1`.

    `piece` is the reference whose move fits an edge, or -1. `launch`, `liftoff`, `touchdown`,
    `finish` and `end` are that move's frames, and `shift` takes it to the edge.
    """

    OPEN = 2
    """The edge ahead of a robot that has none."""

    def __init__(self, references: References, own: Sequence[Terrain], rng: Generator) -> None:
        """Lay out random rows, the user's `own` courses, and the terrain of uncut references."""
        pieces, uncut = references.pieces, references.whole[references.first.unique()]
        rows = [_random_row(rng) for _ in range(_ROWS * any(piece.move for piece in pieces))]
        rows += [course.shifted((_RUN_UP, 0, 0)) for course in own]
        solids = [
            solid
            for piece, shift, whole in zip(pieces, as_array(references.shift), uncut, strict=True)
            if whole and piece.terrain_class != "flat"
            for solid in piece.terrain.shifted(shift).solids
        ]
        south = float(references.state.base_pos[:, 1].min()) - 2 * _APART
        self.open_ground = torch.tensor([-30.0, south - 30])
        edges, starts = [*_nowhere(-1, 0), *_nowhere(1, 0)], []
        for row in rows:
            starts.append(len(edges))
            corners = row.mesh()[0]
            south -= corners[:, 1].max() + _APART
            moved = row.shifted((0, south, 0))
            way = np.array([[0, south], [corners[:, 0].max() + 1, south]])
            edges += [*_nowhere(-1, south), *edges_between(moved, *way), *_nowhere(1, south)]
            solids += moved.solids
            south += corners[:, 1].min()
        self.terrain = Terrain(tuple(solids))
        self.ground = ground_of(self.terrain)

        self.x, self.y, _, self.before, after, left, right = as_tensor(np.array(edges)).T
        self.is_own = torch.arange(len(edges)) >= (starts[-len(own)] if own else len(edges))
        self.rise = after - self.before
        middle, slack = self.y + (left - right) / 2, ((left + right) / 2 - _SIDE_ROOM).relu()
        self._safe, self._sides = (middle - slack, middle + slack), (self.y - right, self.y + left)
        self._fit_moves(references)

    def safe_y(self, edge: Tensor, y: Tensor) -> Tensor:
        """Return the nearest places across the way that leave room for hands and feet."""
        return y.clamp(self._safe[0][edge], self._safe[1][edge])

    def side_step(self, edge: Tensor, y: Tensor) -> Tensor:
        """Return how far to the left those places are."""
        return self.safe_y(edge, y) - y

    def misses(self, edge: Tensor, y: Tensor) -> Tensor:
        return (y < self._sides[0][edge]) | (y > self._sides[1][edge])

    def _fit_moves(self, references: References) -> None:
        """Take the move of the nearest height, among those that end before the next edge."""
        table = [(0.0, 0.0, -1, 0, 0, 0, 0, 0)] + [
            (m.edge.rise, m.edge.before, index, m.launch, m.liftoff, m.touchdown, m.finish, m.end)
            for index, piece in enumerate(references.pieces)
            if (m := piece.move)
        ]
        columns = as_tensor(np.array(table)).T
        (rise, before), piece = columns[:2], columns[2].long()
        frames = columns[3:].long() + references.first.unique()[piece]
        shift = -references.shift[piece] - before[:, None] * torch.tensor([0, 0, 1])
        places = references.state.base_pos[frames] + shift
        room = self.x.roll(-1) - self.x
        misfit = (self.rise[:, None] - rise).abs() + 0.2 * (places[3, :, 0] > room[:, None] - 0.1)
        misfit[self.rise[:, None] * rise <= 0] = 10
        best = misfit.argmin(dim=1)
        self.piece, self.extra_rise = piece[best], self.rise - rise[best]
        self.launch, self.liftoff, self.touchdown, self.finish, self.end = frames[:, best]
        self.shift = shift[best] + torch.stack([self.x, 0 * self.x, self.before], dim=1)
        self.launch_x = torch.where(self.piece < 0, _NOWHERE, self.x + places[0, best, 0])


def _nowhere(way: int, y: float) -> list[Edge]:
    return [Edge(way * _NOWHERE, y, 0, 0, 0, _NOWHERE, _NOWHERE)] * 2


def _random_row(rng: Generator) -> Terrain:
    """Return obstacles of any size, most of them at or just beyond the classes' heights."""
    solids, front = [], _RUN_UP
    for _ in range(_IN_A_ROW):
        lowest, highest = rng.choice([*HEIGHTS.values(), (0.22, 1.02)], p=[0.2, 0.2, 0.3, 0.3])
        height = rng.uniform(lowest - 0.035, highest + 0.035)
        depth, width = rng.uniform(*rng.choice(_TOPS, p=[0.45, 0.15, 0.4]))
        solids.append(Solid.block((front + depth / 2, 0), (depth, width, height)))
        front += depth + rng.uniform(2.3, 3.2)
    return Terrain(tuple(solids))
