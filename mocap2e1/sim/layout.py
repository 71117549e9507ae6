"""Put many motions' terrains in one world, so that one simulation serves them all."""

from collections.abc import Sequence
from math import ceil, sqrt

import numpy as np

from mocap2e1.motion import AnyMotion
from mocap2e1.terrain import Solid, Terrain

_GAP = 4.0  # m between neighbours: the camera's range


def side_by_side(scenes: Sequence[tuple[Terrain, AnyMotion]]) -> tuple[Terrain, list[AnyMotion]]:
    """Return one terrain with every scene on a grid, and the motions moved with their scenes.

    The first scene stays where it is.
    """
    extents = [np.vstack([terrain.mesh()[0], motion.qpos[:, :3]]) for terrain, motion in scenes]
    pitch = max(np.ptp(points[:, :2], axis=0).max() for points in extents) + _GAP
    columns = ceil(sqrt(len(scenes)))
    solids, motions = list[Solid](), []
    for index, ((terrain, motion), points) in enumerate(zip(scenes, extents, strict=True)):
        corner = extents[0].min(axis=0)[:2] + pitch * np.array(divmod(index, columns))
        shift = np.append(corner - points.min(axis=0)[:2], 0)
        solids += terrain.shifted(shift).solids
        motions.append(motion.shifted(shift))
    return Terrain(tuple(solids)), motions
