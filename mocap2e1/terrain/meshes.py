"""Read a terrain from a mesh file."""

from io import BytesIO, StringIO
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.terrain.decompose import ShapeError, convex_solids, find_pit
from mocap2e1.terrain.terrain import Terrain
from mocap2e1.units import Floats

MESH_SUFFIXES = (".obj", ".stl", ".ply", ".glb")

MAX_BYTES = 50_000_000
MAX_TRIANGLES = 100_000
MAX_HEIGHT, MAX_REACH = 30.0, 2000.0  # m above the floor, and from the origin

_SAME_UNITS = "Export it in the same units and axes as the clip"
_SIMPLIFY = "Model the obstacles as boxes, wedges and stairs, without fine detail"


def read_terrain(path: Path | str, file_to_world: Floats | None = None) -> Terrain:
    """Return the obstacles of an OBJ, STL, PLY or GLB file, cut exactly into convex solids.

    The floor is at z = 0 whether the mesh holds one or not.

    Args:
        path: The mesh.
        file_to_world: The (4, 4) map from the file's coordinates to metres with Z up.

    Raises:
        FileError: The file holds no usable terrain.
    """
    triangles = _read_triangles(Path(path))
    if file_to_world is not None:
        triangles = triangles @ file_to_world[:3, :3].T + file_to_world[:3, 3]
    height, reach = triangles[..., 2].max(), np.abs(triangles).max()
    if height > MAX_HEIGHT or reach > MAX_REACH:
        cause = f"the terrain is {height:.4g} m high and reaches {reach:.4g} m from the origin"
        raise FileError(path, cause, _SAME_UNITS)
    if (pit := find_pit(triangles)) is not None:
        x, y, z = pit
        cause = f"the ground at x = {x:.2f}, y = {y:.2f} m lies {-z:.2f} m below the floor"
        raise FileError(path, cause, f"{_SAME_UNITS}, or give its lowest height with --floor")
    try:
        solids = convex_solids(triangles)
    except ShapeError as error:
        raise FileError(path, str(error), _SIMPLIFY) from None
    widest = np.ptp(triangles[..., :2], axis=(0, 1)).max()
    if widest < 0.05 or (not solids and widest < 1):
        raise FileError(path, "no obstacle rises above the floor, or none of any size", _SAME_UNITS)
    return Terrain(tuple(solids))


def _read_triangles(path: Path) -> Floats:
    """Return the (F, 3, 3) corners of every triangle in a file, in the file's coordinates."""
    import trimesh  # slow to import

    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise FileError(path, "not a known kind of mesh", f"Use one of {', '.join(MESH_SUFFIXES)}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(path, f"the mesh is larger than {MAX_BYTES // 10**6} MB", _SIMPLIFY)
        # A stream keeps trimesh from opening the materials and images that the file names.
        stream = _obj_text(path) if suffix == ".obj" else BytesIO(path.read_bytes())
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from None
    try:
        scene = trimesh.load_scene(stream, suffix[1:], process=False, skip_materials=True)
        placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
        meshes = [(matrix, scene.geometry[name]) for matrix, name in placed]
        meshes = [pair for pair in meshes if isinstance(pair[1], trimesh.Trimesh)]
        count = sum(len(mesh.faces) for _, mesh in meshes)
        parts = [
            mesh.triangles @ matrix[:3, :3].T + matrix[:3, 3]
            for matrix, mesh in meshes
            if count <= MAX_TRIANGLES and len(mesh.faces)
        ]
    except Exception as error:  # trimesh's loaders raise whatever a damaged file trips
        cause = f"not a readable {suffix[1:].upper()} mesh ({type(error).__name__}: {error})"
        raise FileError(path, cause, "Export it again") from None
    if count > MAX_TRIANGLES:
        raise FileError(
            path, f"the mesh has {count:,} triangles, over {MAX_TRIANGLES:,}", _SIMPLIFY
        )
    if not parts:
        raise FileError(path, "the mesh has no faces", "Export it again, as surfaces")
    triangles: Floats = np.concatenate(parts)
    if not np.isfinite(triangles).all():
        raise FileError(path, "some vertices are NaN or infinite", "Export it again")
    return triangles


def _obj_text(path: Path) -> StringIO:
    """Return an OBJ file with single spaces: trimesh skips a line that is indented or has tabs."""
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    return StringIO("\n".join(" ".join(line.partition("#")[0].split()) for line in lines))
