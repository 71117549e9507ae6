"""A pinhole camera that photographs meshes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from mocap2e1.units import Floats, Ints
from mocap2e1.viz.framing import FOV
from mocap2e1.viz.pictures.raster import rasterize, shade
from mocap2e1.viz.shapes import Mesh, merge

_SHADOW_CELLS, _SHADOW_WIDTH = 1024, 6.0  # across the map; m


@dataclass(frozen=True, eq=False)
class Camera:
    eye: Floats  # (3,)
    target: Floats  # (3,)
    side: int  # of its square picture, pixels

    def project(self, points: Floats) -> Floats:
        """Return the (..., 2) columns and rows of (..., 3) points; NaN for those behind the eye."""
        seen = (points - self.eye) @ self._ray_to_pixel.T
        return seen[..., :2] / np.where(seen[..., 2:] > 0.05, seen[..., 2:], np.nan)

    def photograph(self, solid: Mesh, shadowless: Mesh) -> Image.Image:
        mesh = merge([solid, shadowless])
        seen = (mesh.vertices - self.eye) @ self._ray_to_pixel.T
        points = np.column_stack([seen, seen[:, 2]])
        sun, world_to_shadow = self._sun()
        lit = solid.vertices @ world_to_shadow[:, :3].T + world_to_shadow[:, 3]
        shadow, _ = _nearest(np.insert(lit, 2, 1, axis=1), solid, _SHADOW_CELLS)
        pixels = shade(
            points,
            mesh.triangles,
            mesh.normals,
            mesh.colors,
            *_nearest(points, mesh, self.side),
            tuple(self.eye),
            np.linalg.inv(self._ray_to_pixel),
            tuple(sun),
            world_to_shadow,
            shadow,
        )
        return Image.fromarray(pixels)

    @cached_property
    def _ray_to_pixel(self) -> Floats:
        centre = self.side / 2
        focal = centre / np.tan(FOV / 2)
        lens = np.array([[focal, 0, centre], [0, focal, centre], [0, 0, 1]])
        return lens @ _axes(self.target - self.eye)

    def _sun(self) -> tuple[Floats, Floats]:
        """Return the way to a sun over the camera's left shoulder, and the (3, 4) shadow map."""
        right = _axes(self.target - self.eye)[0]
        axes = _axes(0.5 * right + 0.3 * np.cross((0, 0, 1), right) - (0, 0, 1))
        cells = _SHADOW_CELLS / _SHADOW_WIDTH
        linear = axes * [[cells], [cells], [1]]
        shift = np.round((_SHADOW_CELLS / 2, _SHADOW_CELLS / 2, 0) - linear @ self.target)
        return -axes[2], np.column_stack([linear, shift])  # whole cells, so that shadows hold still


def _axes(forward: Floats) -> Floats:
    """Return the right, down and forward axes of an upright camera, as rows."""
    right = np.cross(forward, (0, 0, 1))
    axes = np.array([right, np.cross(forward, right), forward])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def _nearest(points: Floats, mesh: Mesh, side: int) -> tuple[Floats, Ints]:
    depth, owner = np.full((side, side), 1e9, np.float32), np.full((side, side), -1, np.int32)
    rasterize(points, mesh.triangles, depth, owner)
    return depth, owner
