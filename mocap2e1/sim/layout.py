"""Put many motions' terrains in one world, so that one simulation serves them all."""

from collections.abc import Sequence
from math import ceil, sqrt

import numpy as np

from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import Floats

_GAP = 4.0  # m between neighbours: the camera's range


def side_by_side(scenes: Sequence[tuple[Terrain, Floats]]) -> tuple[Terrain, Floats]:
    """Return one terrain with every scene on a grid, and the (N, 3) shifts that put them there.

    A scene is a terrain and a (T, 3) path over it. The first stays where it is.
    """
    extents = [np.vstack([terrain.mesh()[0], path]) for terrain, path in scenes]
    pitch = max(np.ptp(points[:, :2], axis=0).max() for points in extents) + _GAP
    columns = ceil(sqrt(len(scenes)))
    solids, shifts = list[Solid](), np.zeros((len(scenes), 3))
    for index, ((terrain, _), points) in enumerate(zip(scenes, extents, strict=True)):
        corner = extents[0].min(axis=0)[:2] + pitch * np.array(divmod(index, columns))
        shifts[index, :2] = corner - points.min(axis=0)[:2]
        solids += terrain.shifted(shifts[index]).solids
    return Terrain(tuple(solids)), shifts
