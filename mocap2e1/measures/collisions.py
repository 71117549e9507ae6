"""Where MuJoCo's own collision shapes touch, or nearly do, over a batch of poses."""

from typing import NamedTuple

import mujoco
import numpy as np

from mocap2e1.robot import Robot
from mocap2e1.scene import TERRAIN_GROUP, scene_xml
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats, Ints

TERRAIN = -1
"""Stands for the terrain where a link is expected."""


class Gaps(NamedTuple):
    """One row for each place where two shapes are close, by frame. Two flat faces give several."""

    frame: Ints
    link: Ints
    other: Ints  # a link, or `TERRAIN`
    distance: Floats  # negative where the shapes overlap
    point: Floats  # (N, 3), on the link's shape, world
    normal: Floats  # (N, 3), the way that the link must move to get further away

    def where(self, rows: Bools) -> "Gaps":
        return Gaps._make(column[rows] for column in self)


class Poses(NamedTuple):
    """The origins and axes of the links, in the world."""

    origin: Floats  # (T, L, 3)
    rotation: Floats  # (T, L, 3, 3)

    def point(self, link: int, local: Floats) -> Floats:
        """Return the (T, 3) path of a point that is fixed to a link."""
        return self.origin[:, link] + self.rotation[:, link] @ local


class ModelCollider:
    """Finds the gaps below its shapes' margins in any MuJoCo model. Link i is its body i + 1."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)

    def gaps(self, qpos: Floats) -> Gaps:
        model, data, found = self._model, self._data, []
        pose, near = data.qpos, data.contact
        for pose[:] in qpos:
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            found.append((near.geom.copy(), near.dist.copy(), near.pos.copy(), near.frame.copy()))
        geoms, distance, middle, axes = map(np.concatenate, zip(*found, strict=True))
        links = model.geom_bodyid[geoms] - 1
        normal = axes[:, :3] * np.sign(links[:, 1:] - links[:, :1])
        return Gaps(
            frame=np.repeat(np.arange(len(qpos)), [len(rows[1]) for rows in found]),
            link=links.max(axis=1),
            other=links.min(axis=1),
            distance=distance,
            point=middle + normal * distance[:, None] / 2,
            normal=normal,
        )

    def poses(self, qpos: Floats) -> Poses:
        model, data, links = self._model, self._data, self._model.nbody - 1
        poses = Poses(np.empty((len(qpos), links, 3)), np.empty((len(qpos), links, 3, 3)))
        pose, origins, rotations = data.qpos, data.xpos[1:], data.xmat[1:].reshape(-1, 3, 3)
        for frame, pose[:] in enumerate(qpos):
            mujoco.mj_kinematics(model, data)
            poses.origin[frame], poses.rotation[frame] = origins, rotations
        return poses


class Collider(ModelCollider):
    """Finds the E1's gaps to the terrain below `reach`, and those within it below `own_reach`."""

    def __init__(self, robot: Robot, terrain: Terrain, reach: float, own_reach: float) -> None:
        spec = mujoco.MjSpec.from_string(scene_xml(robot, terrain))
        for geom in spec.geoms:  # the margins of two shapes add up
            geom.margin = reach - own_reach / 2 if geom.group == TERRAIN_GROUP else own_reach / 2
        super().__init__(spec.compile())
