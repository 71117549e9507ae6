"""Convex solids, of which every obstacle is made."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mocap2e1.units import Floats, Ints

_BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_BOX_FACES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_BOX_EDGES = np.array([(low, low | bit) for bit in (1, 2, 4) for low in range(8) if not low & bit])

_Hull = tuple[Ints, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Box:
    center: Floats  # (3,)
    axes: Floats  # (3, 3) rotation matrix
    half_size: Floats  # (3,)


@dataclass(frozen=True, eq=False)
class Solid:
    """The convex hull of some points."""

    vertices: Floats  # (V, 3), world

    @classmethod
    def block(cls, center_xy: ArrayLike, size: ArrayLike, yaw: float = 0.0) -> "Solid":
        """Return a box that stands on the floor. `size` is its full depth, width and height."""
        half = np.asarray(size, float) / 2
        cos, sin = np.cos(yaw), np.sin(yaw)
        axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        return cls(_BOX_CORNERS * half @ axes.T + np.append(center_xy, half[2]))

    @property
    def triangles(self) -> Ints:
        """(F, 3) indices into `vertices`, anticlockwise from outside."""
        return self._hull[0]

    @property
    def planes(self) -> Floats:
        """(P, 4) faces, as an outward unit normal n and an offset d: inside, n·x + d < 0."""
        return self._hull[1]

    @property
    def edges(self) -> Floats:
        """(E, 2, 3) ends of the edges between faces."""
        return self._hull[2]

    @cached_property
    def box(self) -> Box | None:
        """This solid as a box, if it is one. MuJoCo collides boxes faster than meshes."""
        normals = self.planes[:, :3]
        cosines = np.abs(normals @ normals.T)
        if len(normals) != 6 or np.minimum(cosines, 1 - cosines).max() > 1e-4:
            return None
        z = normals[np.argmax(normals[:, 2])]
        x = max((n for n in normals if abs(n @ z) < 0.5), key=lambda n: n[0])
        y = np.cross(z, x) / np.linalg.norm(np.cross(z, x))
        axes = np.column_stack([np.cross(y, z), y, z])
        local = self.vertices @ axes
        low, high = local.min(axis=0), local.max(axis=0)
        return Box(axes @ (low + high) / 2, axes, (high - low) / 2)

    @cached_property
    def _hull(self) -> _Hull:
        return _block_hull(self.vertices) or _any_hull(self.vertices)


class Packed(NamedTuple):
    """Solids as flat arrays. Solid s owns `planes[plane_starts[s] : plane_starts[s + 1]]`."""

    bounds: Floats  # (S, 2, 3) lowest and highest corner
    planes: Floats  # (P, 4)
    plane_starts: Ints  # (S + 1,)
    edges: Floats  # (E, 2, 3)
    edge_starts: Ints  # (S + 1,)


def _block_hull(vertices: Floats) -> _Hull | None:
    """Return the hull of a `Solid.block`, however it was moved or scaled, without loading SciPy."""
    if len(vertices) != len(_BOX_CORNERS):
        return None
    axes = _BOX_CORNERS.T @ vertices / 8
    misfit = np.abs(vertices.mean(axis=0) + _BOX_CORNERS @ axes - vertices).max()
    if misfit > 1e-10 or np.linalg.det(axes) <= 0:
        return None
    a, b, c, _ = vertices[_BOX_FACES].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    planes = np.column_stack([normals, -np.sum(normals * a, axis=1)])
    return _BOX_FACES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), planes, vertices[_BOX_EDGES]


def _any_hull(vertices: Floats) -> _Hull:
    from scipy.spatial import ConvexHull  # slow to import

    hull = ConvexHull(vertices)
    a, b, c = vertices[hull.simplices].transpose(1, 0, 2)
    normals = hull.equations[:, :3]
    inward = np.sum(np.cross(b - a, c - a) * normals, axis=1) < 0
    triangles = np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)
    face = np.argmax(normals @ normals.T > 1 - 1e-9, axis=1)  # the first coplanar triangle
    ends = hull.simplices[:, [[1, 2], [0, 2], [0, 1]]]  # of the edge towards each neighbour
    edges = vertices[ends[face[:, None] < face[hull.neighbors]]]
    return triangles, hull.equations[np.unique(face)], edges
