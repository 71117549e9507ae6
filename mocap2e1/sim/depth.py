"""What the depth camera sees: the terrain, and the robot's own limbs."""

import numpy as np
from scipy.spatial.transform import Rotation

from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.sim import rays
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats

DEPTH_SIZE = 24
"""Pixels along each side of the image."""


class DepthCamera:
    """Takes (N, 24, 24) pictures, top row first, of depths in metres within the camera's range."""

    def __init__(self, robot: Robot, terrain: Terrain) -> None:
        self._terrain, self._hull = terrain.packed, _hull(robot)
        self._camera, (self._lens, self._view) = robot.camera, _optics(robot)

    def pictures(self, link_pos: Floats, link_quat: Floats, errors: Floats | None = None) -> Floats:
        """Look from N robots. (N, 6) `errors` move each camera on its base, and then turn it."""
        count = len(link_pos)
        errors = np.zeros((count, 6)) if errors is None else errors
        links = Rotation.from_quat(link_quat.reshape(-1, 4), scalar_first=True).as_matrix()
        links = links.reshape(count, -1, 3, 3)
        eyes = link_pos[:, 0] + np.matvec(links[:, 0], self._camera.position + errors[:, :3])
        views = self._view @ (links[:, 0] @ Rotation.from_rotvec(errors[:, 3:]).as_matrix()).mT
        nearness = np.empty((count, DEPTH_SIZE**2), np.float32)
        rays.draw_terrain(self._terrain, self._lens, eyes, views, nearness)
        origins = (link_pos - eyes[:, None]) @ views.mT
        rays.draw_hull(self._hull, self._lens, origins, views[:, None] @ links, nearness)
        near, far = self._camera.range
        return 1 / nearness.clip(1 / far, 1 / near).reshape(count, DEPTH_SIZE, DEPTH_SIZE)


def depth_image(robot: Robot, terrain: Terrain, qpos: Floats) -> Floats:
    """Return the pictures for (N, 30) poses."""
    return DepthCamera(robot, terrain).pictures(*link_states(robot, qpos)[:2])


def camera_rays(robot: Robot) -> Floats:
    """Return (24, 24, 3) rays in the base's axes, top row first, one unit long along the view."""
    lens, (forward, left, up) = _optics(robot)
    return forward + lens.ups[:, None, None] * up + lens.lefts[:, None] * left


def _optics(robot: Robot) -> tuple[rays.Lens, Floats]:
    """Return the lens, and the camera's forward, left and up in the base's axes."""
    wide, tall = np.tan(np.divide(robot.camera.fov, 2))
    centres = 1 - (2 * np.arange(DEPTH_SIZE) + 1) / DEPTH_SIZE
    view = Rotation.from_euler("y", robot.camera.pitch_down).as_matrix().T
    return rays.Lens(wide * centres, tall * centres, robot.camera.range[1]), view


def _hull(robot: Robot) -> rays.Hull:
    owned = [(index, shape) for index, link in enumerate(robot.links) for shape in link.hull]
    links, shapes = zip(*owned, strict=True)
    kinds = {"box": rays.BOX, "cylinder": rays.CYLINDER}
    sizes = [s.size if s.kind == "box" else (s.size[0], *s.size, 0.0)[:3] for s in shapes]
    return rays.Hull(
        links=np.array(links),
        kinds=np.array([kinds.get(shape.kind, rays.CAPSULE) for shape in shapes]),
        centres=np.array([shape.position for shape in shapes]),
        axes=Rotation.from_euler("xyz", [shape.rpy for shape in shapes]).as_matrix().mT.copy(),
        sizes=np.array(sizes),
    )
