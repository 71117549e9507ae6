"""Whether an episode is a success, and if not, why."""

import numpy as np

from mocap2e1.measures.physical import check_physical
from mocap2e1.motion import Rollout, heading
from mocap2e1.robot import Robot
from mocap2e1.robot.names import FEET, TRUNK, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.train.edges import LEAST_RISE
from mocap2e1.units import FPS, Bools, Floats

TOLERANCE = 0.15  # m/s and rad/s, of the mean velocity on flat ground
_EXIT = 0.5  # m beyond the last obstacle
_ALONG = np.array([(-0.2, 0), (0, 0), (0.2, 0)])  # m; allows for an edge that is askew
_UPRIGHT = 0.8  # cosine of the base's tilt


def time_limit(terrain: Terrain) -> int:
    """Return the frames that an episode may last."""
    return (60 if len(terrain.solids) > 1 else 20) * FPS


def finish_line(terrain: Terrain) -> float:
    """Return the x that the base must pass. Flat ground has none."""
    return max((solid.vertices[:, 0].max() + _EXIT for solid in terrain.solids), default=np.inf)


def judge(robot: Robot, terrain: Terrain, episode: Rollout, command: Floats) -> str | None:
    """Return the cause of failure, or None for a success."""
    if episode.contact_force[:, link_ids(*TRUNK)].any():
        return "head, torso or waist touched the terrain"
    cause = _judge_crossing(terrain, episode) if terrain.solids else _judge_walk(episode, command)
    if cause is None and check_physical(robot, terrain, episode.qpos, episode.qvel, episode.ctrl):
        return "not physical"
    return cause


def _judge_walk(episode: Rollout, command: Floats) -> str | None:
    if episode.duration < 20 or not _on_its_feet(episode).all():
        return "fell"
    (x, y), yaw = episode.qpos[:, :2].T, np.unwrap(heading(episode.qpos))
    facing = yaw[1:] if command[2] else 0  # without a turn, it is held along +x
    travel = np.sum(np.diff(x + 1j * y) * np.exp(-1j * facing))
    error = np.array([travel.real, travel.imag, yaw[-1] - yaw[0]]) / episode.duration - command
    return "off the command" if max(np.hypot(*error[:2]), abs(error[2])) > TOLERANCE else None


def _judge_crossing(terrain: Terrain, episode: Rollout) -> str | None:
    x, y, z = episode.qpos[:, :3].T
    if len(episode) < FPS or x[-FPS:].min() < finish_line(terrain):
        return "did not get across"
    ways = np.column_stack([x, y]), np.column_stack([x, 0 * y])
    beneath, straight = (
        terrain.height(ways[0][:, None] + _ALONG).max(axis=1),
        terrain.height(ways[1]),
    )
    if np.any((beneath < straight - LEAST_RISE) | (z < straight)):
        return "went around an obstacle"
    return None if _on_its_feet(episode[-FPS:]).all() else "not on its feet after the exit"


def _on_its_feet(episode: Rollout) -> Bools:
    upright = 1 - 2 * np.sum(episode.qpos[:, 4:6] ** 2, axis=1) > _UPRIGHT
    return upright & ~np.delete(episode.contact_force, link_ids(*FEET), axis=1).any(axis=(1, 2))
