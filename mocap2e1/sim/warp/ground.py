"""The terrain's answers, from a mesh in Warp."""

import numpy as np
import torch
import warp as wp
from torch import Tensor

from mocap2e1.sim.ground import Ground
from mocap2e1.sim.warp import default_device, kernels
from mocap2e1.terrain import Terrain


def mesh_of(terrain: Terrain) -> wp.Mesh:
    vertices, triangles = terrain.mesh()
    if not terrain.solids:  # a mesh cannot be empty, so bury one triangle
        vertices, triangles = np.eye(3) - [0, 0, 1000], np.arange(3)
    with wp.ScopedDevice(default_device()):
        return wp.Mesh(wp.array(vertices, wp.vec3), wp.array(triangles.ravel(), wp.int32))


class WarpGround(Ground):
    """A point inside a solid may get the distance to a face that the floor or a solid covers."""

    def __init__(self, terrain: Terrain) -> None:
        super().__init__(terrain)
        self._device = default_device()
        self._mesh = mesh_of(terrain)
        self._sky = float(terrain.mesh()[0][:, 2].max(initial=0)) + 1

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
