"""The map of space that gives an obstacle its new height and depth."""

from dataclasses import dataclass, replace

import numpy as np

from mocap2e1.errors import UserError
from mocap2e1.retarget.vectors import UP, across, unit
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.terrain.classes import largest_step
from mocap2e1.units import Floats

LOWEST, SHALLOWEST, DEEPEST = 0.03, 0.2, 10.0  # m

_RIM = 0.15  # m along each edge of a top that keep their size, with the holds that lie there
_SPACING = 0.002  # m between samples of a top
_LEVEL = 0.025  # m within which two surfaces count as one


class RefitError(UserError):
    """A motion cannot be carried over to the obstacle that was asked for. The message says why."""


@dataclass(frozen=True, eq=False)
class Warp:
    """Scales heights above `floor`, which becomes z = 0, and stretches space along `axis`."""

    floor: float
    factor: float
    axis: Floats  # (3,), level
    knots: Floats  # (2,): the stretch lies between these places along the axis
    extra: float  # m that it adds
    carries: bool = True  # false where the person stays clear of the far edge, which alone moves

    def shift(self, points: Floats) -> Floats:
        """Return how far holds at (..., 3) points of the terrain's surface move."""
        along = np.interp(points @ self.axis, self.knots, [0, self.extra * self.carries])
        rise = np.maximum(points[..., 2] - self.floor, 0) * self.factor - points[..., 2]
        return along[..., None] * self.axis + rise[..., None] * UP

    def moved(self, terrain: Terrain) -> Terrain:
        shift = replace(self, carries=True).shift
        corners = [solid.vertices + shift(solid.vertices) for solid in terrain.solids]
        return Terrain(tuple(Solid(points) for points in corners if points[:, 2].max() > 0.005))


def find_warp(
    terrain: Terrain, path: Floats, floor: float, height: float | None, depth: float | None
) -> Warp:
    """Return the warp after which the largest step under a (T, 3) path is `height` high, and the
    highest top on it `depth` deep. `floor` is the lowest level that the person stands on.
    """
    if height is not None and not LOWEST <= height < np.inf:
        raise RefitError(f"an obstacle must be at least {LOWEST} m high, not {height:g}")
    if depth is not None and not SHALLOWEST <= depth <= DEEPEST:
        raise RefitError(
            f"an obstacle must be between {SHALLOWEST} m deep, the length of the E1's foot, "
            f"and {DEEPEST:g} m, not {depth:g}"
        )
    step = largest_step(terrain, path)
    if not step:
        raise RefitError("the motion crosses no obstacle, so there is none to re-fit")
    factor = 1.0 if height is None else height / step
    if depth is None:
        return Warp(floor, factor, np.array([1.0, 0.0, 0.0]), np.array([0.0, 1.0]), 0.0)
    axis, near, far = _crossing(terrain, path)
    rim = min(_RIM, (far - near) / 3, depth / 3)
    knots = np.array([near + rim, far - rim])
    farthest = (path @ axis).max()
    unused = farthest < far and (farthest + 2 * _RIM < near + depth or depth > far - near)
    return Warp(floor, factor, axis, knots, depth - (far - near), carries=not unused)


def _crossing(terrain: Terrain, path: Floats) -> tuple[Floats, float, float]:
    """Return the direction in which a path enters its highest top, and that top's span along it."""
    ground = terrain.height(path[:, :2])
    top = ground.max()
    on_top = ground > top - _LEVEL
    edge = int(np.argmax(on_top != on_top[0]))
    inside, outside = path[[edge - 1, edge] if on_top[0] else [edge, edge - 1]]
    beside = np.append(outside[:2], top - _LEVEL)
    axis = across(-terrain.nearest_surface(beside)[1], UP)
    axis = unit(axis if axis @ axis > 0.5 else across(inside - outside, UP))
    marks = np.arange(-DEEPEST, DEEPEST, _SPACING)
    off = marks[terrain.height((inside + marks[:, None] * axis)[:, :2]) < top - _LEVEL]
    near, far = off[off < 0].max(initial=-DEEPEST), off[off > 0].min(initial=DEEPEST)
    return axis, inside @ axis + near + _SPACING / 2, inside @ axis + far - _SPACING / 2
