"""The user's own obstacles, from a course file or a mesh."""

from dataclasses import dataclass
from math import radians
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.terrain.meshes import read_terrain
from mocap2e1.train.edges import LEAST_RISE, edges_between

MAX_BYTES, MAX_OBSTACLES, MAX_LENGTH = 1_000_000, 200, 200.0  # the last in m

_Size = Annotated[float, msgspec.Meta(ge=0.01, le=10)]
_Place = Annotated[float, msgspec.Meta(ge=-MAX_LENGTH, le=MAX_LENGTH)]


class _Block(msgspec.Struct, forbid_unknown_fields=True):
    height: _Size
    depth: _Size = 0.5
    width: _Size = 3.0
    gap: Annotated[float, msgspec.Meta(ge=0, le=MAX_LENGTH)] = 3.0  # after the one before
    left: _Place = 0.0
    turn: Annotated[float, msgspec.Meta(ge=-180, le=180)] = 0.0  # degrees


@dataclass
class _CourseFile:
    obstacle: Annotated[list[_Block], msgspec.Meta(min_length=1, max_length=MAX_OBSTACLES)]


def read_course(path: Path | str) -> Terrain:
    """Return the obstacles, moved along x so that they begin at 0. The way is along y = 0."""
    path = Path(path)
    terrain = _read_blocks(path) if path.suffix.lower() == ".toml" else read_terrain(path)
    along = terrain.mesh()[0][:, 0]
    start, end = along.min(initial=np.inf), along.max(initial=-np.inf)
    if not 0 < end - start <= MAX_LENGTH:
        raise FileError(path, f"a course needs an obstacle, and at most {MAX_LENGTH:g} m of length")
    if not edges_between(terrain, np.array([start - 1, 0]), np.array([end + 1, 0])):
        raise FileError(
            path,
            f"no step of {LEAST_RISE} m or more lies on the robot's way, along the x axis",
            "Give it in metres with Z up, and put the obstacles across y = 0",
        )
    return terrain.shifted((-start, 0, 0))


def _read_blocks(path: Path) -> Terrain:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(path, f"a course file may have {MAX_BYTES:,} bytes at most")
        course = msgspec.toml.decode(path.read_text("utf-8-sig").lower(), type=_CourseFile)
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
        remedy = "Write UTF-8, with [[obstacle]] and then `height = 0.6` in metres for each"
        raise FileError(path, f"not a course ({error})", remedy) from None
    solids, end = [], 0.0
    for block in course.obstacle:
        size, middle = (block.depth, block.width, block.height), end + block.gap + block.depth / 2
        solids.append(Solid.block((middle, block.left), size, radians(block.turn)))
        end = middle + block.depth / 2
    return Terrain(tuple(solids))
