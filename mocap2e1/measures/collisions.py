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
    """One row for each place where two shapes are close. Two flat faces give several."""

    frame: Ints
    link: Ints
    other: Ints  # a link, or `TERRAIN`
    distance: Floats  # negative where the shapes overlap
    point: Floats  # (N, 3), on the link's shape, world
    normal: Floats  # (N, 3), the way that the link must move to get further away

    def where(self, rows: Bools) -> "Gaps":
        return Gaps._make(column[rows] for column in self)


class Collider:
    """Finds the gaps to the terrain below `reach`, and those within the robot below `own_reach`."""

    def __init__(self, robot: Robot, terrain: Terrain, reach: float, own_reach: float) -> None:
        spec = mujoco.MjSpec.from_string(scene_xml(robot, terrain))
        for geom in spec.geoms:  # the margins of two shapes add up
            geom.margin = reach - own_reach / 2 if geom.group == TERRAIN_GROUP else own_reach / 2
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)

    def gaps(self, qpos: Floats) -> Gaps:
        """Return the gaps in (T, 30) poses, frame by frame."""
        model, data, found = self._model, self._data, []
        pose = data.qpos
        for pose[:] in qpos:
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            near = data.contact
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
