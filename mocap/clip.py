"""From a file to a `HumanMotion`."""

import importlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.human import HumanMotion
from mocap2e1.mocap import limits
from mocap2e1.mocap.axes import find_axes, find_unit
from mocap2e1.mocap.cleaning import drop_calibration, repair
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.floor import find_floor
from mocap2e1.mocap.isolation import isolated
from mocap2e1.mocap.markers import joint_centres
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.skeleton import joint_paths
from mocap2e1.mocap.take import Markers, Take
from mocap2e1.mocap.timing import find_rate, resample
from mocap2e1.units import FPS, Floats

_PARSERS = {
    ".bvh": "bvh",
    ".amc": "amc",
    ".fbx": "fbx",
    ".glb": "gltf",
    ".gltf": "gltf",
    ".c3d": "c3d",
    ".trc": "trc",
    ".npy": "arrays",
    ".npz": "arrays",
    ".pkl": "arrays",
    ".pt": "arrays",
    ".pth": "arrays",
}
_NATIVE = ("fbx", "c3d")  # parsed by C libraries, which a damaged file can crash
CLIP_SUFFIXES = tuple(_PARSERS)


@dataclass(frozen=True, eq=False)
class Clip:
    """A whole take, and what was decided in reading it."""

    motion: HumanMotion
    start: float  # s: the file's time at the motion's first frame
    decisions: dict[str, str]  # those that the file did not settle start with "assumed"
    file_to_world: Floats  # (4, 4): from the file's coordinates to the motion's


def read_clip(path: Path | str, options: ReadOptions | None = None) -> Clip:
    """Read a file with one of `CLIP_SUFFIXES`.

    Raises:
        FileError: The file is damaged, holds no person, or leaves open something that an option
            must settle. The message says which.
    """
    path, options = Path(path), options or ReadOptions()
    try:
        parser, size = _parser_for(path), path.stat().st_size
        if not size:
            raise ClipError("the file is empty")
        limits.check_bytes(size)
        if parser in _NATIVE:
            return isolated(_read, parser, path, options, size=size)
        return _read(parser, path, options)
    except ClipError as error:
        raise FileError(path, error.cause, error.remedy) from None
    except OSError as error:
        raise FileError(path, f"it cannot be read ({error.strerror})") from error


def _parser_for(path: Path) -> str:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ClipError(
            "this is not a plain file" if path.exists() else "there is no such file", ""
        )
    if suffix == ".asf":
        raise ClipError("this is a skeleton with no motion", "Give the AMC file that goes with it")
    if suffix not in _PARSERS:
        raise ClipError("this is not a known mocap format", f"Use {', '.join(CLIP_SUFFIXES)}")
    return _PARSERS[suffix]


@np.errstate(all="ignore")  # a damaged file's numbers are refused, not warned about
def _read(parser: str, path: Path, options: ReadOptions) -> Clip:
    decisions = Decisions()
    module = importlib.import_module(f"mocap2e1.mocap.formats.{parser}")
    take: Take = module.read(path, options, decisions)
    if take.body.frame_count < 2:
        raise ClipError("it holds a single pose or none, not a motion")
    limits.check_frames(take.body.frame_count)
    fps = find_rate(take, options.fps, decisions)
    if isinstance(take.body, Markers):
        positions, first = joint_centres(take.body, fps, options, decisions)
    else:
        positions, first = joint_paths(take.body, options, decisions), 0

    unit = find_unit(positions, take.unit, options.unit, decisions)
    positions *= unit
    axes = find_axes(positions, take.up, options, decisions)
    positions = positions @ axes.T
    positions, first = drop_calibration(positions, fps, first, options.skip_frames, decisions)
    if options.repair:
        repair(positions, fps, first, decisions)
    motion = HumanMotion(resample(positions, fps))
    if len(motion) < 2:
        raise ClipError(f"less than 1/{FPS} s of motion is left to read", "")
    floor = find_floor(motion, options.floor, decisions)
    motion.positions[..., 2] -= floor

    file_to_world = np.eye(4)
    file_to_world[:3, :3], file_to_world[2, 3] = unit * axes, -floor
    return Clip(motion, first / fps, decisions.made, file_to_world)
