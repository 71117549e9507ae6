"""A small compiled rasteriser: smooth shading, one sun with shadows, and a gridded floor."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from mocap2e1.units import Floats, Ints, Vec3
from mocap2e1.viz.palette import FLOOR, GRID, SKY

_GRID_STEP = 0.5  # m
_NEAR = 0.05  # m
_HAZE_START, _HAZE_END = 5.0, 16.0  # m from the eye

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_compiled
def rasterize(points: Floats, triangles: Ints, depth: Floats, owner: Ints) -> None:
    """Write the nearest front face's depth and index into each pixel that one covers.

    `points` are (V, 4): column times w, row times w, w, and depth. Working with those, and never
    dividing by w, draws triangles that reach behind the eye with no clipping.
    """
    height, width = depth.shape
    for index in range(len(triangles)):
        a, b, c = _corners(points, triangles, index)
        bc, ca, ab = _cross(b, c), _cross(c, a), _cross(a, b)
        if max(a[2], b[2], c[2]) < _NEAR or _dot(a, bc) >= 0:
            continue
        left, right, top, bottom = 0.0, float(width), 0.0, float(height)
        if min(a[2], b[2], c[2]) > _NEAR:
            xs, ys = (
                (a[0] / a[2], b[0] / b[2], c[0] / c[2]),
                (a[1] / a[2], b[1] / b[2], c[1] / c[2]),
            )
            left, right = max(min(xs), left), min(max(xs) + 1, right)
            top, bottom = max(min(ys), top), min(max(ys) + 1, bottom)
        za, zb = points[triangles[index, 0], 3], points[triangles[index, 1], 3]
        zc = points[triangles[index, 2], 3]
        for row in range(math.ceil(top), int(bottom)):
            for column in range(math.ceil(left), int(right)):
                pixel = (float(column), float(row), 1.0)
                u, v, w = _dot(bc, pixel), _dot(ca, pixel), _dot(ab, pixel)
                if max(u, v, w) <= 0:
                    z = (u * za + v * zb + w * zc) / (u + v + w)
                    if z < depth[row, column]:
                        depth[row, column], owner[row, column] = z, index


@_compiled
def shade(
    points: Floats,
    triangles: Ints,
    normals: Floats,
    colors: Floats,
    depth: Floats,
    owner: Ints,
    eye: Vec3,
    pixel_to_ray: Floats,
    sun: Vec3,
    world_to_shadow: Floats,
    shadow: Floats,
) -> NDArray[np.uint8]:
    """Return the (H, W, 3) picture of what `rasterize` found, over the floor and the sky."""
    height, width = depth.shape
    image = np.empty((height, width, 3), np.uint8)
    for row in range(height):
        for column in range(width):
            pixel = (float(column), float(row), 1.0)
            ray = _apply(pixel_to_ray, pixel)
            to_floor = -eye[2] / ray[2] if ray[2] < -1e-6 else 1e6
            reach, index = depth[row, column], owner[row, column]
            if min(reach, to_floor) >= _HAZE_END:
                image[row, column, 0], image[row, column, 1], image[row, column, 2] = SKY
                continue
            if index >= 0 and reach < to_floor:
                a, b, c = _corners(points, triangles, index)
                u, v = _dot(_cross(b, c), pixel), _dot(_cross(c, a), pixel)
                w = _dot(_cross(a, b), pixel)
                weights = (u / (u + v + w), v / (u + v + w), w / (u + v + w))
                normal = _unit(_blend(_corners(normals, triangles, index), weights))
                color = _blend(_corners(colors, triangles, index), weights)
                point = _along(eye, ray, reach)
                lit = _sunlight(_along(point, normal, 0.015), world_to_shadow, shadow)
                facing = -_dot(normal, _unit(ray))
                sunny = lit * max(_dot(normal, sun), 0)
                light = 0.5 + 0.08 * normal[2] + 0.22 * facing + 0.34 * sunny
            else:
                reach = to_floor
                point = _along(eye, ray, reach)
                color = _mix(FLOOR, GRID, _grid_line(point, reach * reach / height / eye[2] / 2))
                light = 0.74 + 0.26 * _sunlight(point, world_to_shadow, shadow)
            haze = min(max((reach - _HAZE_START) / (_HAZE_END - _HAZE_START), 0.0), 1.0)
            color = _mix(_along((0.0, 0.0, 0.0), color, light), SKY, haze * (2 - haze))
            for k in range(3):
                image[row, column, k] = int(min(color[k], 255.0))
    return image


@_compiled
def _sunlight(point: Vec3, world_to_shadow: Floats, shadow: Floats) -> float:
    """Return the share of the sun that reaches a point, blended over four cells of the map."""
    x, y, z = _apply(world_to_shadow, point)
    x, y, z = x + world_to_shadow[0, 3], y + world_to_shadow[1, 3], z + world_to_shadow[2, 3]
    if not (0 <= x < len(shadow) - 1 and 0 <= y < len(shadow) - 1):
        return 1.0
    column, row = int(x), int(y)
    dx, dy = x - column, y - row
    upper = (1 - dx) * (z < shadow[row, column]) + dx * (z < shadow[row, column + 1])
    lower = (1 - dx) * (z < shadow[row + 1, column]) + dx * (z < shadow[row + 1, column + 1])
    return float((1 - dy) * upper + dy * lower)


@_compiled
def _grid_line(point: Vec3, pixel_size: float) -> float:
    """Return how much of a floor pixel the grid covers. Far lines fade, and so do not flicker."""
    x, y = point[0] / _GRID_STEP, point[1] / _GRID_STEP
    gap = min(abs(x - np.rint(x)), abs(y - np.rint(y))) * _GRID_STEP
    return float(max(1 - gap / (0.004 + pixel_size), 0.0) * min(0.008 / pixel_size, 1.0))


@njit(cache=True, inline="always")
def _corners(rows: Floats, triangles: Ints, index: int) -> tuple[Vec3, Vec3, Vec3]:
    a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
    return (
        (rows[a, 0], rows[a, 1], rows[a, 2]),
        (rows[b, 0], rows[b, 1], rows[b, 2]),
        (rows[c, 0], rows[c, 1], rows[c, 2]),
    )


@njit(cache=True, inline="always")
def _apply(m: Floats, v: Vec3) -> Vec3:
    return (
        m[0, 0] * v[0] + m[0, 1] * v[1] + m[0, 2] * v[2],
        m[1, 0] * v[0] + m[1, 1] * v[1] + m[1, 2] * v[2],
        m[2, 0] * v[0] + m[2, 1] * v[1] + m[2, 2] * v[2],
    )


@_compiled
def _blend(corners: tuple[Vec3, Vec3, Vec3], weights: Vec3) -> Vec3:
    total = _along((0.0, 0.0, 0.0), corners[0], weights[0])
    return _along(_along(total, corners[1], weights[1]), corners[2], weights[2])


@_compiled
def _mix(a: Vec3, b: Vec3, share: float) -> Vec3:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@_compiled
def _along(start: Vec3, way: Vec3, reach: float) -> Vec3:
    return start[0] + way[0] * reach, start[1] + way[1] * reach, start[2] + way[2] * reach


@_compiled
def _unit(v: Vec3) -> Vec3:
    return _along((0.0, 0.0, 0.0), v, 1 / math.sqrt(_dot(v, v) + 1e-20))


@_compiled
def _dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_compiled
def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
