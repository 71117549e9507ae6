"""A robot's motion from another tool needs no retargeting: it becomes an entry as it is."""

from pathlib import Path
from typing import TYPE_CHECKING

from mocap2e1 import exchange
from mocap2e1.cli.pipeline.options import ClipOptions
from mocap2e1.exchange.formats import MOTION_SUFFIXES
from mocap2e1.mocap import CLIP_SUFFIXES
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain

if TYPE_CHECKING:
    from mocap2e1.exchange import Imported


def is_importable(path: Path) -> bool:
    """Tell whether a file is for `read_import`: by its content, if clips share its suffix."""
    suffix = path.suffix.lower()
    if suffix in CLIP_SUFFIXES:
        return exchange.is_robot_motion(path)
    return suffix in MOTION_SUFFIXES


def read_import(path: Path, options: ClipOptions, robot: Robot) -> "Imported":
    return exchange.read_motion(
        path,
        robot,
        fps=options.reading.fps,
        terrain=Terrain() if options.flat else options.terrain,
        floor=options.reading.floor,
        start=options.start,
        end=options.end,
    )
