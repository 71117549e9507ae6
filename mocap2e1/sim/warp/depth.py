"""The depth camera, in Warp."""

import mujoco_warp as mjw
import torch
import warp as wp
from torch import Tensor
from torch.nn.functional import normalize, pad

from mocap2e1.robot import Robot
from mocap2e1.sim import rotations
from mocap2e1.sim.depth import camera_rays
from mocap2e1.sim.state import as_tensor
from mocap2e1.sim.warp import default_device, kernels
from mocap2e1.sim.warp.ground import mesh_of
from mocap2e1.terrain import Terrain


class WarpCamera:
    """MuJoCo Warp's own rays would try every solid, and for every robot or none."""

    def __init__(self, robot: Robot, terrain: Terrain, model: mjw.Model, data: mjw.Data) -> None:
        self._camera, self._device = robot.camera, default_device()
        self._mesh, self._rays = mesh_of(terrain), as_tensor(camera_rays(robot))
        hull = slice(1 + len(terrain.solids), None)
        self._hull = (
            model.geom_type[hull],
            model.geom_size[0, hull],
            data.geom_xpos[:, hull],
            data.geom_xmat[:, hull],
        )

    def pictures(self, ids: Tensor, qpos: Tensor, errors: Tensor) -> Tensor:
        """Look from some robots. (N, 6) `errors` move each camera on its base, and then turn it."""
        (near, far), quat = self._camera.range, qpos[:, 3:7]
        mount = torch.tensor(self._camera.position) + errors[:, :3]
        eyes = qpos[:, :3] + rotations.rotate(quat, mount)
        askew = normalize(pad(errors[:, 3:], (1, 0), value=2))
        turns = rotations.matrix(rotations.multiply(quat, askew))
        depth = torch.empty(len(ids), self._rays[..., 0].numel())
        arguments = [
            *(self._mesh.id, far, wp.from_torch(ids)),
            *(wp.from_torch(eyes, wp.vec3), wp.from_torch(turns, wp.mat33)),
            wp.from_torch(self._rays.view(-1, 3), wp.vec3),
            *(*self._hull, wp.from_torch(depth)),
        ]
        wp.launch(kernels.depths, depth.shape, arguments, device=self._device)
        return depth.clamp(near, far).view(-1, *self._rays.shape[:2])
