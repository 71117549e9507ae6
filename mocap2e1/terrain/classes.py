"""Terrain classes, by which motions are filed."""

from typing import Literal, get_args

TerrainClass = Literal["flat", "low", "mid", "high", "stairs", "slope"]
TERRAIN_CLASSES: tuple[TerrainClass, ...] = get_args(TerrainClass)
