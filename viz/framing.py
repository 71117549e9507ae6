"""Where a following camera stands."""

import numpy as np

from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS, Floats

FOV = np.radians(32)
"""Vertical field of view."""

_ELEVATION = np.radians(15)
_AZIMUTHS = np.radians([-68, 68, -90, 90, -115, 115, -40, 40])  # from the way of travel; best first


def follow(path: Floats) -> Floats:
    """Return (T, 3) points to look at: a base's path without its sway and bounce."""
    window = np.hanning(FPS // 2 * 2 + 1)
    padded = np.pad(path, ((len(window) // 2,) * 2, (0, 0)), mode="edge")
    smooth = [np.convolve(axis, window / window.sum(), mode="valid") for axis in padded.T]
    return np.column_stack([smooth[0], smooth[1], np.maximum(smooth[2] - 0.08, 0.5)])


def eye_offset(
    path: Floats, terrain: Terrain, *, height: float, azimuth: float | None = None
) -> Floats:
    """Return the (3,) way from target to eye that frames a figure of the given height.

    Without an `azimuth` (rad from +x), look from the side from which the terrain hides least.
    """
    travel = path[np.argmax(np.linalg.norm(path[:, :2] - path[0, :2], axis=1))] - path[0]
    angles = (
        np.arctan2(travel[1], travel[0]) + _AZIMUTHS if azimuth is None else np.array([azimuth])
    )
    ways = np.column_stack(
        [np.cos(angles), np.sin(angles), np.full_like(angles, np.tan(_ELEVATION))]
    )
    offsets = ways * np.cos(_ELEVATION) * 0.72 * height / np.tan(FOV / 2)
    if not terrain.solids:
        return np.array(offsets[0])
    knees = path[:: max(1, len(path) // 40)] - (0, 0, 0.3 * height)
    hidden = (terrain.cast_rays(knees[:, None], offsets[None]) < 1).mean(axis=0)
    return np.array(offsets[np.argmin(hidden + 0.02 * np.arange(len(hidden)))])
