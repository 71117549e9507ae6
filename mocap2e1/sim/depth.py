"""What the depth camera sees."""

from functools import lru_cache

import mujoco
import numpy as np

from mocap2e1.robot import Robot
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats

DEPTH_SIZE = 24
"""Pixels along each side of the image."""

_compiled = lru_cache(maxsize=2)(scene_model)


def camera_rays(robot: Robot) -> Floats:
    """Return (24, 24, 3) rays in the base's axes, top row first, one unit long along the view."""
    pitch, (wide, tall) = robot.camera.pitch_down, np.tan(np.divide(robot.camera.fov, 2))
    forward, up = np.array([[np.cos(pitch), 0, -np.sin(pitch)], [np.sin(pitch), 0, np.cos(pitch)]])
    centres = 1 - (2 * np.arange(DEPTH_SIZE) + 1) / DEPTH_SIZE
    return forward + centres[:, None, None] * tall * up + centres[:, None] * [0, wide, 0]


def depth_image(robot: Robot, terrain: Terrain, qpos: Floats) -> Floats:
    """Return (N, 24, 24) depths in metres, clipped to the camera's range. Limbs are seen too."""
    model = _compiled(robot, terrain)
    data, rays = mujoco.MjData(model), camera_rays(robot).reshape(-1, 3)
    struck = np.empty(len(rays), np.int32)
    near, far = robot.camera.range
    depths = np.empty((len(qpos), len(rays)))
    for pose, depth in zip(qpos, depths, strict=True):
        data.qpos = pose
        mujoco.mj_kinematics(model, data)
        axes = data.xmat[1].reshape(3, 3)
        eye, ways = pose[:3] + axes @ robot.camera.position, (rays @ axes.T).ravel()
        mujoco.mj_multiRay(
            model, data, eye, ways, None, True, -1, struck, depth, None, len(rays), 1e9
        )
    return np.where(depths < 0, far, depths).clip(near, far).reshape(-1, DEPTH_SIZE, DEPTH_SIZE)
