"""The `mujoco` format: a folder that stock MuJoCo replays with none of our code."""

from dataclasses import dataclass, fields
from pathlib import Path

import msgspec
import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.exchange.arrays import npz_bytes, numbers, read_npz
from mocap2e1.exchange.formats import MUJOCO_MOTION, MUJOCO_SCENE, MUJOCO_WORLD
from mocap2e1.library import write_folder
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.scene import scene_xml
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import FPS, Floats


@dataclass(frozen=True, eq=False)
class Recording:
    """What a `mujoco` folder holds."""

    robot: Robot
    terrain: Terrain
    motion: Motion  # a `Rollout` if it was written as one


@dataclass(frozen=True)
class _World:
    """The scene in our own terms, since MJCF has no place for speed limits."""

    version: int
    robot: Robot
    solids: list[list[tuple[float, float, float]]]


def write_mujoco(folder: Path, robot: Robot, terrain: Terrain, motion: Motion) -> None:
    """Write `scene.xml` and `motion.npz`, which holds `fps` and every array of `motion`."""
    write_folder(folder, mujoco_files(robot, terrain, motion))


def mujoco_files(robot: Robot, terrain: Terrain, motion: Motion) -> dict[str, bytes]:
    return {
        MUJOCO_SCENE: scene_xml(robot, terrain).encode(),
        MUJOCO_WORLD: world_file(robot, terrain),
        MUJOCO_MOTION: npz_bytes({"fps": FPS, **motion.arrays()}),
    }


def world_file(robot: Robot, terrain: Terrain) -> bytes:
    return msgspec.json.encode(_World(1, robot, [s.vertices.tolist() for s in terrain.solids]))


def is_mujoco(folder: Path) -> bool:
    return (folder / MUJOCO_SCENE).is_file() and (folder / MUJOCO_MOTION).is_file()


def read_mujoco(folder: Path) -> Recording:
    """Read back what `write_mujoco` wrote."""
    try:
        world = msgspec.json.decode((folder / MUJOCO_WORLD).read_bytes(), type=_World)
    except (OSError, msgspec.DecodeError) as error:
        raise FileError(
            folder / MUJOCO_WORLD, f"cannot be read ({error})", "Export it again"
        ) from error
    arrays = read_npz(folder / MUJOCO_MOTION)
    motion = Motion(numbers(folder / MUJOCO_MOTION, arrays, "qpos", None, 30))
    if all(field.name in arrays for field in fields(Rollout)):
        labels: dict[str, Floats] = {field.name: arrays[field.name] for field in fields(Rollout)}
        motion = Rollout(**labels)
    terrain = Terrain(tuple(Solid(np.array(corners)) for corners in world.solids))
    return Recording(world.robot, terrain, motion)
