"""Terrain classes, by which motions are filed."""

from typing import Literal, get_args

import numpy as np

from mocap2e1.terrain.terrain import Terrain
from mocap2e1.units import Floats

TerrainClass = Literal["flat", "low", "mid", "high", "stairs", "slope"]
TERRAIN_CLASSES: tuple[TerrainClass, ...] = get_args(TerrainClass)


def largest_step(terrain: Terrain, path_xy: Floats) -> float:
    """Return the largest single rise or drop, in metres, under a (T, 2) path."""
    return float(np.abs(np.diff(terrain.height(path_xy))).max(initial=0))


def classify(terrain: Terrain, path_xy: Floats) -> TerrainClass:
    """Return the class of the terrain under the (T, 2) path of the robot's base."""
    return TERRAIN_CLASSES[
        np.searchsorted([0.1, 0.5, 0.8], largest_step(terrain, path_xy), "right")
    ]
