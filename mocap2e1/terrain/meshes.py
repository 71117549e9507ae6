"""Read a terrain from a mesh file."""

from pathlib import Path

import numpy as np

from mocap2e1.terrain.solid import Solid
from mocap2e1.terrain.terrain import Terrain
from mocap2e1.units import Floats


def read_terrain(path: Path | str, file_to_world: Floats | None = None) -> Terrain:
    """Return the convex parts of a mesh, under a (4, 4) map."""
    import trimesh

    mesh = trimesh.load_mesh(path)
    if file_to_world is not None:
        mesh.apply_transform(file_to_world)
    parts = [np.array(part.vertices) for part in mesh.split(only_watertight=False)]
    return Terrain(tuple(Solid(part) for part in parts if part[:, 2].max() > 0.02))
