"""Where a following camera stands."""

import numpy as np

from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS, Floats

FOV = float(np.radians(32))
"""Vertical field of view."""

_MARGIN = 1.44  # the picture's height, in heights of the figure
_SIDES = np.radians([-68, 68, -90, 90, -115, 115, -40, 40])  # from the way of travel; best first
_DIAGONALS = np.radians([-35, 35, -145, 145])
_WINDOW = np.hanning(FPS + 1)


def target(path: Floats, frame: int) -> Floats:
    """Return the (3,) point to look at: a base's (T, 3) path without its sway and bounce."""
    around = np.clip(frame + np.arange(len(_WINDOW)) - len(_WINDOW) // 2, 0, len(path) - 1)
    x, y, z = np.average(path[around], axis=0, weights=_WINDOW)
    return np.array([x, y, max(z - 0.08, 0.5)])


def eye_offset(
    path: Floats, terrain: Terrain, height: float, azimuth: float | None = None
) -> Floats:
    """Return the (3,) way from target to eye that frames a figure of the given height.

    Without an `azimuth` (rad from +x), look from the side on which the terrain hides least.
    """
    angles = _heading(path) + _SIDES if azimuth is None else np.array([azimuth])
    return _clearest(path, terrain, angles, np.radians(15), height)


def side_by_side(
    path: Floats, terrain: Terrain, count: int, height: float
) -> tuple[Floats, Floats]:
    """Return (count, 3) shifts that keep copies of a scene apart, and the way to an eye for all."""
    if count == 1:
        return np.zeros((1, 3)), eye_offset(path, terrain, height)
    heading = _heading(path)
    left = np.array([-np.sin(heading), np.cos(heading), 0])
    spacing = max(0.85 * height, np.ptp(terrain.mesh()[0] @ left) + 0.25 if terrain.solids else 0)
    framed = max(height, 0.36 * (spacing * (count - 1) + height))
    eye = _clearest(path, terrain, heading + _DIAGONALS, np.radians(20), framed)
    rightward = left * np.sign(np.cross(eye, left)[2])  # so that the first is on the left
    return np.outer(np.arange(count) - (count - 1) / 2, spacing * rightward), eye


def _heading(path: Floats) -> float:
    travel = path[np.argmax(np.linalg.norm(path[:, :2] - path[0, :2], axis=1))] - path[0]
    return float(np.arctan2(travel[1], travel[0]))


def _clearest(
    path: Floats, terrain: Terrain, azimuths: Floats, elevation: float, height: float
) -> Floats:
    rise = np.full_like(azimuths, np.tan(elevation))
    ways = np.cos(elevation) * np.column_stack([np.cos(azimuths), np.sin(azimuths), rise])
    offsets = ways * _MARGIN * height / 2 / np.tan(FOV / 2)
    if not terrain.solids:
        return offsets[0]
    knees = path[:: max(1, len(path) // 40)] - (0, 0, 0.4)
    hidden = (terrain.cast_rays(knees[:, None], offsets[None]) < 1).mean(axis=0)
    return offsets[np.argmin(hidden + 0.02 * np.arange(len(hidden)))]
