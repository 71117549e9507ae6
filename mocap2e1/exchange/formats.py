"""The formats' names, and how to tell a robot's motion from a person's. This imports quickly."""

import re
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Literal, get_args
from zipfile import BadZipFile, ZipFile

Format = Literal[
    "mujoco", "noetix-amp", "noetix-csv", "noetix-mimic", "gmr", "mjlab-csv", "mjlab", "holosoma"
]
FORMATS: tuple[Format, ...] = get_args(Format)

MOTION_SUFFIXES = (".csv", ".txt", ".pkl", ".npz")

MUJOCO_SCENE, MUJOCO_MOTION, MUJOCO_WORLD = "scene.xml", "motion.npz", "world.json"
TERRAIN = ".terrain"  # between a motion's name and the suffix of a file of its obstacles

CSV_FPS = 30
"""A csv stores no rate. This is the one that its readers assume."""

_MARKS = {
    ".csv": re.compile(rb"(?:(?<!\d)\d++[^\d\n]{1,4}){29}"),  # a long row of numbers
    ".txt": re.compile(rb'"FrameDuration"'),
    ".pkl": re.compile(rb"dof_pos"),
}


def is_robot_motion(path: Path) -> bool:
    """Tell whether a file looks like a robot's motion, and not like a clip or other data."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".npz":
            with ZipFile(path) as archive:
                return not {"qpos.npy", "joint_pos.npy"}.isdisjoint(archive.namelist())
        if suffix in _MARKS:
            with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
                return _MARKS[suffix].search(content) is not None
    except (OSError, BadZipFile, ValueError):  # its reader will say what is wrong with it
        pass
    return False


def terrain_beside(motion: Path) -> Path | None:
    """Return the file in which an export left this motion's obstacles, if there is one."""
    names = [f"{motion.stem}{TERRAIN}.obj", *[MUJOCO_WORLD] * (motion.name == MUJOCO_MOTION)]
    return next(filter(Path.is_file, map(motion.with_name, names)), None)
