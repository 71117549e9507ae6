"""Putting another tool's motion on its ground, which its file does not describe."""

from pathlib import Path

import numpy as np
from scipy.ndimage import binary_erosion

from mocap2e1.errors import FileError
from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, FPS, Floats

_REACH = 0.3  # m: a larger gap under the robot counts as this
_SETTLED = 0.01  # m: a motion within this of its ground stays where it is
_IN_THE_AIR, _LONGEST_FLIGHT = 0.08, 1.0  # m, s
_BURIED = 0.12  # m


def floor_height(robot: Robot, terrain: Terrain, qpos: Floats) -> float:
    """Return how far a motion hovers. Even a run is on the ground for a fifth of its time."""
    sample, height = qpos[:: len(qpos) // 300 + 1].copy(), 0.0
    for _ in range(10):
        gap = float(np.quantile(_clearance(robot, terrain, sample), 0.2))
        if abs(gap) < (_SETTLED if height == 0 else 0.001):
            break
        sample[:, 2] -= gap
        height += gap
    return height


def check_footing(path: Path, robot: Robot, terrain: Terrain, qpos: Floats, start: float) -> None:
    """Raise if the robot stands on obstacles that the terrain lacks, or passes through some."""
    clearance = _clearance(robot, terrain, qpos)
    aloft = binary_erosion(clearance > _IN_THE_AIR, np.ones(round(_LONGEST_FLIGHT * FPS)))
    faults = {"stands in the air": aloft, "is deep in the ground": clearance < -_BURIED}
    for fault, frames in faults.items():
        if frames.any():
            raise FileError(
                path,
                f"at {start + frames.argmax() * DT:.1f} s the robot {fault}",
                "Give its obstacles with --terrain, as a mesh in the motion's coordinates",
            )


def _clearance(robot: Robot, terrain: Terrain, qpos: Floats) -> Floats:
    """Return each frame's distance from the robot to the terrain, negative where they overlap."""
    gaps = Collider(robot, terrain, reach=_REACH, own_reach=0.0).gaps(qpos)
    gaps, clearance = gaps.where(gaps.other == TERRAIN), np.full(len(qpos), _REACH)
    np.minimum.at(clearance, gaps.frame, gaps.distance)
    return clearance
