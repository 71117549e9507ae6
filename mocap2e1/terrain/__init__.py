"""The ground that a motion happens on."""

from mocap2e1.terrain.classes import TERRAIN_CLASSES, TerrainClass
from mocap2e1.terrain.solid import Solid
from mocap2e1.terrain.terrain import SCAN_GRID, Terrain

__all__ = ["SCAN_GRID", "TERRAIN_CLASSES", "Solid", "Terrain", "TerrainClass"]
