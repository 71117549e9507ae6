"""The terrain's answers, from a mesh in Warp."""

import numpy as np
import torch
import warp as wp
from torch import Tensor

from mocap2e1.sim.ground import Ground
from mocap2e1.sim.warp import default_device, kernels
from mocap2e1.terrain import Terrain


class WarpGround(Ground):
    """A point inside a solid may get the distance to a face that the floor or a solid covers."""

    def __init__(self, terrain: Terrain) -> None:
        super().__init__(terrain)
        self._device = default_device()
        vertices, triangles = terrain.mesh()
        self._sky = float(vertices[:, 2].max(initial=0)) + 1
        if not terrain.solids:  # a mesh cannot be empty, so bury one triangle
            vertices, triangles = np.eye(3) - [0, 0, 1000], np.arange(3)
        self._mesh = wp.Mesh(
            wp.array(vertices, wp.vec3, device=self._device),
            wp.array(triangles.ravel(), wp.int32, device=self._device),
        )

    def height(self, points_xy: Tensor) -> Tensor:
        return self._ask(kernels.heights, points_xy, 1)[..., 0]

    def nearest_surface(self, points: Tensor) -> tuple[Tensor, Tensor]:
        found = self._ask(kernels.nearest_surfaces, points, 4)
        return found[..., 0], found[..., 1:]

    def _ask(self, kernel: wp.Kernel, points: Tensor, width: int) -> Tensor:
        rows = points.reshape(-1, points.shape[-1]).float()
        answers = torch.empty(len(rows), width)
        arguments = [self._mesh.id, self._sky, wp.from_torch(rows), wp.from_torch(answers)]
        wp.launch(kernel, len(rows), arguments, device=self._device)
        return answers.view(*points.shape[:-1], width)
