"""From another tool's file to a motion of the E1 on its terrain."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.exchange import amp, gmr, mujoco, tables, tracking
from mocap2e1.exchange.arrays import MAX_BYTES
from mocap2e1.exchange.footing import check_footing, floor_height
from mocap2e1.exchange.formats import CSV_FPS, MUJOCO_WORLD, terrain_beside
from mocap2e1.exchange.layout import WAIST_ROLL
from mocap2e1.exchange.poses import Poses
from mocap2e1.exchange.track import resampled_poses
from mocap2e1.motion import Motion
from mocap2e1.robot import JOINT_NAMES, Robot, e1
from mocap2e1.terrain import Terrain
from mocap2e1.terrain.meshes import read_terrain
from mocap2e1.units import DT, FPS

MAX_SECONDS = 3600

_READERS = {
    ".csv": tables.read_csv,
    ".txt": amp.read_amp,
    ".pkl": gmr.read_gmr,
    ".npz": tracking.read_tracking,
}


@dataclass(frozen=True, eq=False)
class Imported:
    """A motion from another tool, and what was decided in reading it."""

    motion: Motion
    terrain: Terrain
    start: float  # s: the file's time at the motion's first frame
    decisions: dict[str, str]


def read_motion(
    path: Path | str,
    robot: Robot | None = None,
    *,
    fps: float | None = None,
    terrain: Terrain | Path | None = None,
    floor: float | None = None,
    start: float | None = None,
    end: float | None = None,
) -> Imported:
    """Read a motion of the E1 in any format that `export_entry` writes. Its content tells which.

    Args:
        path: The file.
        robot: Whose ranges the joints are held to.
        fps: The file's rate. By default the one that it stores, or 30 for a csv.
        terrain: The ground, or a mesh of it. By default the one exported beside the file, if any.
        floor: The floor's height in the file. By default it is where the robot stands.
        start: The first time to keep, in seconds.
        end: The last.

    Raises:
        FileError: The file is damaged, is not an E1's, or does not fit the terrain.
    """
    path, robot = Path(path), robot or e1()
    poses = _read(path)
    poses.check(path, robot)
    rate, rate_decision = _rate(path, poses, fps)
    first = round((start or 0) * FPS)
    qpos = resampled_poses(poses.qpos(), rate, FPS)
    if len(qpos := qpos[first : None if end is None else round(end * FPS) + 1]) < 2:
        duration = (len(poses.quat) - 1) / rate
        raise FileError(path, f"it lasts {duration:.2f} s, which leaves no motion to convert")
    qpos[:, 7:] = np.clip(qpos[:, 7:], *robot.ranges.T)
    ground, ground_decision = _terrain(path, terrain)
    floor = floor_height(robot, ground, qpos) if floor is None else floor
    qpos[:, 2] -= floor
    check_footing(path, robot, ground, qpos, first * DT)
    decisions = {
        "format": poses.format,
        "rate": rate_decision,
        "joints": _joint_remarks(poses),
        "terrain": ground_decision,
        "floor": f"{floor:.3f} m above the file's origin",
    }
    return Imported(Motion(qpos), ground, first * DT, decisions)


def _read(path: Path) -> Poses:
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise FileError(path, f"a robot's motion is a file of type {', '.join(_READERS)}")
    try:
        if not 0 < (size := path.stat().st_size) <= MAX_BYTES:
            raise FileError(path, f"it is over {MAX_BYTES // 10**6} MB" if size else "it is empty")
        poses = reader(path)
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error
    return replace(poses, format="mujoco") if mujoco.is_mujoco(path.parent) else poses


def _rate(path: Path, poses: Poses, given: float | None) -> tuple[float, str]:
    if given is not None:
        rate, decision = given, f"{given:g} fps, as given"
    elif poses.fps is not None:
        rate, decision = poses.fps, f"{poses.fps:g} fps, as the file says"
    elif poses.format.endswith("csv"):
        rate, decision = CSV_FPS, f"assumed: {CSV_FPS} fps, as a csv stores no rate (see --fps)"
    else:
        raise FileError(path, "it stores no frame rate", "Give it with --fps")
    if not 1 <= rate <= 10_000:
        raise FileError(path, f"{rate:g} frames a second is no rate of a motion", "Give --fps")
    if len(poses.quat) > MAX_SECONDS * rate:
        raise FileError(path, f"it is longer than {MAX_SECONDS // 60} minutes", "Split it")
    return rate, decision


def _terrain(path: Path, given: Terrain | Path | None) -> tuple[Terrain, str]:
    if isinstance(given, Terrain):
        return given, "as given"
    if (file := given or terrain_beside(path)) is None:
        return Terrain(), "flat"
    if file.name == MUJOCO_WORLD:
        return mujoco.read_mujoco(file.parent).terrain, f"from {file.name}"
    return read_terrain(file), f"from {file.name}"


def _joint_remarks(poses: Poses) -> str:
    remarks = [f"{len(poses.joints)} in the file"]
    if WAIST_ROLL in poses.joints:
        roll = np.abs(poses.angles[:, poses.joints.index(WAIST_ROLL)]).max()
        remarks.append(f"waist roll of up to {roll:.2f} rad dropped")
    if missing := set(JOINT_NAMES) - set(poses.joints):
        remarks.append(f"{len(missing)} held at their default angles")
    return "; ".join(remarks)
