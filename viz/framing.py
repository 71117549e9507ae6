"""Where a following camera stands."""

import numpy as np

from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS, Floats

FOV = float(np.radians(32))
"""Vertical field of view."""

_MARGIN = 1.44  # the picture's height, in heights of the figure
_SIDES = np.radians([-68, 68, -78, 78, -108, 108, -40, 40])  # from the way of travel; best first
_ROW_SIDES = np.radians([-108, 72, -100, 80])  # those from which a nearer lane lies to the right
_ELEVATION = np.radians(15)
_APART = 0.95  # figures side by side, in their heights
_LANE_GAP = 0.3  # m between copies of a terrain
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
    return _clearest(path, terrain, angles, height)


def side_by_side(
    path: Floats, terrain: Terrain, count: int, height: float
) -> tuple[Floats, Floats]:
    """Return (count, 3) shifts for copies of a scene, and the way to an eye that sees them all.

    They stand in a row across the picture, each in a lane of its own if there are obstacles, like
    runners at a staggered start. The last is on the right, and nearest.
    """
    if count == 1:
        return np.zeros((1, 3)), eye_offset(path, terrain, height)
    heading, apart = _heading(path), _APART * height
    eye = _clearest(path, terrain, heading + (_ROW_SIDES if terrain.solids else _SIDES), height)
    right = np.cross((0, 0, 1), eye) / np.linalg.norm(eye[:2])
    step = apart * right
    if terrain.solids:
        ahead = np.array([np.cos(heading), np.sin(heading), 0])
        across = np.cross((0, 0, 1), ahead)
        nearer = (np.ptp(terrain.mesh()[0] @ across) + _LANE_GAP) * across * np.sign(across @ eye)
        step = nearer + ahead * max(apart - nearer @ right, 0) / (ahead @ right)
    drop = step @ np.cross(right, (0, 0, 1)) * np.sin(_ELEVATION)  # in the picture, lane to lane
    framed = max(height + (count - 1) * drop, 0.46 * ((count - 1) * step @ right + apart))
    return np.outer(np.arange(count) - (count - 1) / 2, step), eye * framed / height


def _heading(path: Floats) -> float:
    travel = path[np.argmax(np.linalg.norm(path[:, :2] - path[0, :2], axis=1))] - path[0]
    return float(np.arctan2(travel[1], travel[0]))


def _clearest(path: Floats, terrain: Terrain, azimuths: Floats, height: float) -> Floats:
    rise = np.full_like(azimuths, np.tan(_ELEVATION))
    ways = np.cos(_ELEVATION) * np.column_stack([np.cos(azimuths), np.sin(azimuths), rise])
    offsets = ways * _MARGIN * height / 2 / np.tan(FOV / 2)
    if not terrain.solids:
        return offsets[0]
    knees = path[:: max(1, len(path) // 40)] - (0, 0, 0.4)
    hidden = (terrain.cast_rays(knees[:, None], offsets[None]) < 1).mean(axis=0)
    return offsets[np.argmin(hidden + 0.02 * np.arange(len(hidden)))]
