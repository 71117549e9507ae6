"""The one object that answers every question about the ground."""

from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from mocap2e1.motion import heading
from mocap2e1.terrain.solid import Packed, Solid
from mocap2e1.units import Floats, Ints

SCAN_GRID = np.stack(
    np.meshgrid(np.linspace(-0.6, 1.4, 21), np.linspace(-0.5, 0.5, 11), indexing="ij"), axis=-1
).reshape(-1, 2)
"""The height scan's 231 points around the base, 0.1 m apart: x along its heading, y fastest."""


@dataclass(frozen=True, eq=False)
class Terrain:
    """An endless floor at z = 0, and convex solids on or above it."""

    solids: tuple[Solid, ...] = ()

    def transformed(self, matrix: Floats) -> "Terrain":
        """Return the solids under a (4, 4) affine map. The floor stays."""
        linear, shift = matrix[:3, :3], matrix[:3, 3]
        return Terrain(tuple(Solid(solid.vertices @ linear.T + shift) for solid in self.solids))

    def shifted(self, shift: ArrayLike) -> "Terrain":
        """Return the solids moved by a (3,) vector."""
        return Terrain(tuple(Solid(solid.vertices + _plain(shift)) for solid in self.solids))

    def signed_distance(self, points: ArrayLike) -> Floats:
        """Return the (...) distances of (..., 3) points to the terrain, negative inside it."""
        return self.nearest_surface(points)[0]

    def nearest_surface(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """Return the signed distances of (..., 3) points, and their (..., 3) unit gradients.

        Inside, the distance is to the surface of the solid that holds the point deepest.
        """
        points = _plain(points)
        found = np.zeros((*points.shape[:-1], 4))
        found[..., 0], found[..., 3] = points[..., 2], 1
        if self.solids:
            _kernels().nearest_surfaces(self.packed, points.reshape(-1, 3), found.reshape(-1, 4))
        return found[..., 0], found[..., 1:]

    def height(self, points_xy: ArrayLike) -> Floats:
        """Return the (...) heights of the topmost surface over (..., 2) points."""
        points = _plain(points_xy)
        heights = np.zeros(points.shape[:-1])
        if self.solids and points.size:
            groups = points.reshape(-1, *np.atleast_2d(points).shape[-2:])
            _kernels().raise_to_tops(self.packed, groups, heights.reshape(groups.shape[:2]))
        return heights

    def height_scan(self, qpos: Floats) -> Floats:
        """Return (N, 231) terrain heights above the base's, around (N, 30) poses."""
        if not self.solids:
            return np.repeat(-qpos[:, 2:3], len(SCAN_GRID), axis=1)
        around = np.exp(1j * heading(qpos))[:, None] * (SCAN_GRID @ [1, 1j])
        points = qpos[:, :1] + 1j * qpos[:, 1:2] + around
        return self.height(points[..., None].view(np.float64)) - qpos[:, 2:3]

    def cast_rays(self, origins: ArrayLike, directions: ArrayLike) -> Floats:
        """Return how far (..., 3) rays run, in lengths of their directions.

        A miss is inf, and a ray that starts inside a solid runs 0.
        """
        starts, ways = map(_plain, np.broadcast_arrays(origins, directions))
        reaches = np.full(starts.shape[:-1], np.inf)
        np.divide(starts[..., 2].clip(min=0), -ways[..., 2], out=reaches, where=ways[..., 2] < 0)
        if self.solids:
            rays = starts.reshape(-1, 3), ways.reshape(-1, 3), reaches.reshape(-1)
            _kernels().shorten_rays(self.packed, *rays)
        return reaches

    def mesh(self) -> tuple[Floats, Ints]:
        """Return the solids' (V, 3) vertices and (F, 3) triangles, without the floor."""
        starts = _starts([solid.vertices for solid in self.solids])
        triangles = [s.triangles + start for s, start in zip(self.solids, starts, strict=False)]
        return (
            np.concatenate([np.empty((0, 3)), *(solid.vertices for solid in self.solids)]),
            np.concatenate([np.empty((0, 3), int), *triangles]),
        )

    @cached_property
    def packed(self) -> Packed:
        """The solids as arrays, for compiled code."""
        planes, edges = [s.planes for s in self.solids], [s.edges for s in self.solids]
        bounds = [(s.vertices.min(axis=0), s.vertices.max(axis=0)) for s in self.solids]
        return Packed(
            bounds=np.array(bounds, np.float64).reshape(-1, 2, 3),
            planes=np.concatenate([np.empty((0, 4)), *planes]),
            plane_starts=_starts(planes),
            edges=np.concatenate([np.empty((0, 2, 3)), *edges]),
            edge_starts=_starts(edges),
        )


def _kernels() -> ModuleType:
    from mocap2e1.terrain import kernels

    return kernels


def _plain(values: ArrayLike) -> Floats:
    """Return the one kind of array for which the kernels are compiled."""
    return np.array(values, np.float64, order="C")


def _starts(arrays: list[Floats]) -> Ints:
    return np.cumsum([0, *map(len, arrays)])
