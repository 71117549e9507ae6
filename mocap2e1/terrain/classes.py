"""Terrain classes, by which motions are filed."""

from typing import Literal, get_args

import numpy as np

from mocap2e1.terrain.terrain import Terrain
from mocap2e1.units import Floats

TerrainClass = Literal["flat", "low", "mid", "high", "stairs", "slope"]
TERRAIN_CLASSES: tuple[TerrainClass, ...] = get_args(TerrainClass)

STEP_LIMITS = (0.10, 0.50, 0.80)
"""The rise or drop, in the robot's metres, at which `low`, `mid` and `high` begin."""

_SPACING = 0.01  # m between samples of the path
_EDGE = 0.025  # m; a larger change between two samples is a step, not a slope
_CRACK = 0.15  # m; a foot bridges a narrower gap
_FOOTPRINT = 0.09  # m around the base; on steep stairs it hangs back from the step stood on
_TALLEST_STAIR, _DEEPEST_TREAD, _FEWEST_STAIRS = 0.36, 0.7, 3  # two stairs at a stride count
_LOWEST_STANCE = 0.35  # m; a top that is nearer below the base is leant on, not stood on
_UNEVEN = 2.5  # the ratio of two successive rises, from which on they are no stairs


def classify(terrain: Terrain, path: Floats) -> TerrainClass:
    """Return the class of the terrain under the path of the robot's base.

    Args:
        terrain: In the robot's metres.
        path: (T, 2) positions, or (T, 3) to leave out what the robot passes beneath.
    """
    places, changes = _profile(terrain, path)
    stepped = np.abs(changes) > _EDGE
    largest = np.abs(changes[stepped]).max(initial=0)
    if largest <= _TALLEST_STAIR and _has_flight(places[stepped], changes[stepped]):
        return "stairs"
    if largest < STEP_LIMITS[0] <= np.ptp(np.cumsum([0, *changes[~stepped]])):
        return "slope"
    return TERRAIN_CLASSES[int(np.searchsorted(STEP_LIMITS, round(largest, 6), "right"))]


def largest_step(terrain: Terrain, path: Floats) -> float:
    """Return the largest single rise or drop under a path, in metres. A slope has none."""
    changes = np.abs(_profile(terrain, path)[1])
    return float(changes[changes > _EDGE].max(initial=0))


def _profile(terrain: Terrain, path: Floats) -> tuple[Floats, Floats]:
    """Return (N, 2) evenly spaced places on a path, and the ground's (N,) rise on reaching each."""
    if not terrain.solids or len(path) < 2:
        return np.empty((0, 2)), np.empty(0)
    travel = np.cumsum([0, *np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1)])
    marks = np.linspace(0, travel[-1], int(travel[-1] / _SPACING) + 2)
    points = np.column_stack([np.interp(marks, travel, values) for values in path.T])
    ring = np.exp(1j * np.linspace(0, 2 * np.pi, 12, endpoint=False))
    around = np.concatenate([_CRACK * ring, _FOOTPRINT * ring, [0]])
    probes = points[:, None, :2] + np.column_stack([around.real, around.imag])
    ground = terrain.height(probes)
    if path.shape[1] == 3:
        level = np.broadcast_to(points[:, 2:], ground.shape)
        drop = terrain.cast_rays(np.dstack([probes, level]), (0, 0, -1))
        ground = np.where(drop > 0, level - drop, ground)
        beside = level[:, 12:] - ground[:, 12:] < _LOWEST_STANCE
        ground[:, 12:] = np.where(beside, ground[:, -1:], ground[:, 12:])
    bridged = np.minimum(ground[:, :6], ground[:, 6:12]).max(axis=1)
    return points[1:, :2], np.diff(np.maximum(ground[:, 12:].max(axis=1), bridged))


def _has_flight(places: Floats, rises: Floats) -> bool:
    """Tell whether enough like steps follow each other closely, all up or all down."""
    close = np.linalg.norm(np.diff(places, axis=0), axis=1) < _DEEPEST_TREAD
    ratios = rises[1:] / rises[:-1]
    linked = close & (ratios > 1 / _UNEVEN) & (ratios < _UNEVEN)
    breaks = np.flatnonzero([True, *~linked, True])
    return bool(np.diff(breaks).max() >= _FEWEST_STAIRS)
