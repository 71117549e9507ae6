"""Coloured triangle meshes, which the renderer and the browser both draw."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats, Ints
from mocap2e1.viz import palette
from mocap2e1.viz.palette import Color


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats  # (V, 3)
    normals: Floats  # (V, 3)
    colors: Floats  # (V, 3), 0 to 255
    triangles: Ints  # (F, 3), anticlockwise from outside

    @cached_property
    def by_color(self) -> dict[Color, tuple[Floats, Ints]]:
        """The vertices and triangles of each colour."""
        colors, owners = np.unique(self.colors[self.triangles[:, 0]], axis=0, return_inverse=True)
        pieces: dict[Color, tuple[Floats, Ints]] = {}
        for index, (red, green, blue) in enumerate(colors.astype(int).tolist()):
            used, triangles = np.unique(self.triangles[owners == index], return_inverse=True)
            pieces[red, green, blue] = self.vertices[used], triangles.reshape(-1, 3)
        return pieces

    def placed(self, position: ArrayLike, rotation: Floats | None = None) -> "Mesh":
        turn = np.eye(3) if rotation is None else rotation.T
        vertices = self.vertices @ turn + np.asarray(position)
        return replace(self, vertices=vertices, normals=self.normals @ turn)

    def painted(self, color: Color) -> "Mesh":
        return replace(self, colors=np.full(self.vertices.shape, color, float))


def merge(meshes: Iterable[Mesh]) -> Mesh:
    none = np.empty((0, 3))
    parts = [Mesh(none, none, none, none.astype(int)), *meshes]
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.colors for part in parts]),
        np.concatenate([p.triangles + start for p, start in zip(parts, starts, strict=False)]),
    )


def rounded(
    half_size: ArrayLike, corner: float, bevel: float, color: Color, *, taper: float = 1.0
) -> Mesh:
    """Return a box with rounded edges. Spheres, capsules and cylinders are its extremes.

    Args:
        half_size: Along x, y and z.
        corner: Radius of the four edges along z.
        bevel: Radius of the edges around both ends; at most `corner`.
        color: Of the whole mesh.
        taper: Width of the lower end, as a share of the upper one's.
    """
    half = np.asarray(half_size, float)
    latitude, longitude = np.meshgrid(
        np.concatenate([_arc(bevel) - np.pi / 2, _arc(bevel)]),
        np.concatenate([_arc(corner) + quarter * np.pi / 2 for quarter in range(4)]),
        indexing="ij",
    )
    outward = np.stack([np.cos(longitude), np.sin(longitude), 0 * longitude], axis=-1)
    normals = outward * np.cos(latitude)[..., None] + np.sin(latitude)[..., None] * [0, 0, 1]
    core = np.sign(normals) * (half - [corner, corner, bevel])
    vertices = (core + (corner - bevel) * outward + bevel * normals).reshape(-1, 3)
    vertices[:, :2] *= np.interp(vertices[:, 2:], (-half[2], half[2]), (taper, 1))

    rings = np.arange(len(vertices)).reshape(latitude.shape)
    ahead = np.roll(rings, -1, axis=1)
    bottom, top = rings[0, ::-1], rings[-1]
    triangles = [
        np.dstack([rings[:-1], ahead[:-1], ahead[1:]]).reshape(-1, 3),
        np.dstack([rings[:-1], ahead[1:], rings[1:]]).reshape(-1, 3),
        *(np.column_stack(np.broadcast_arrays(c[0], c[1:-1], c[2:])) for c in (bottom, top)),
    ]
    colors = np.full(vertices.shape, color, float)
    return _welded(Mesh(vertices, normals.reshape(-1, 3), colors, np.concatenate(triangles)))


def _arc(radius: float) -> Floats:
    """Return the angles of a quarter circle, fewer for a small one: a browser may have no GPU."""
    return np.linspace(1e-7, np.pi / 2 - 1e-7, 2 + (radius > 0.01) + (radius > 0.03))


def _welded(mesh: Mesh) -> Mesh:
    """Join vertices that coincide, and drop the triangles that this leaves with no area."""
    places = np.round(mesh.vertices * 1e5 + 0.123).astype(int)  # off the round sizes
    _, kept, renumbered = np.unique(places, axis=0, return_index=True, return_inverse=True)
    triangles = renumbered[mesh.triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    return Mesh(mesh.vertices[kept], mesh.normals[kept], mesh.colors[kept], triangles)


def faceted(vertices: Floats, triangles: Ints, color: Color) -> Mesh:
    """Return a mesh whose triangles are shaded flat."""
    corners = vertices[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    return Mesh(
        corners.reshape(-1, 3),
        np.repeat(normals, 3, axis=0),
        np.full((triangles.size, 3), color, float),
        np.arange(triangles.size).reshape(-1, 3),
    )


def ribbons(segments: Floats, colors: Floats, width: float, eye: Floats) -> Mesh:
    """Return (N, 2, 3) line segments as strips that face the eye, evenly lit."""
    across = np.cross(segments[:, 1] - segments[:, 0], eye - segments[:, 0])
    across *= width / 2 / np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-20)
    vertices = np.stack([segments + across[:, None], segments - across[:, None]], axis=2)
    triangles = 4 * np.arange(len(segments))[:, None, None] + np.array([(0, 2, 1), (1, 2, 3)])
    normals = eye - vertices.reshape(-1, 3) + (0, 0, 2)
    return Mesh(
        vertices.reshape(-1, 3),
        normals / np.linalg.norm(normals, axis=1, keepdims=True),
        np.repeat(colors, 4, axis=0),
        triangles.reshape(-1, 3),
    )


def terrain_mesh(terrain: Terrain) -> Mesh:
    return faceted(*terrain.mesh(), palette.OBSTACLE)


def rotation_matrices(quat: Floats) -> Floats:
    """Return (..., 3, 3) matrices for (..., 4) unit quaternions."""
    w, axis = quat[..., :1, None], quat[..., None, 1:]
    skew = np.cross(np.eye(3), axis)
    return np.eye(3) + 2 * (w * skew + skew @ skew)
