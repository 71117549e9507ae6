"""Compiled ray casting for the depth camera.

All is in the camera's axes, where a pixel's ray is (1, left, up). A picture holds nearness, the
inverse of depth: that of a plane is linear in the pixel, so a convex solid needs no division.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numba import njit

from mocap2e1.terrain.solid import Packed
from mocap2e1.units import Floats, Ints, Vec3

BOX, CAPSULE, CYLINDER = range(3)


class Hull(NamedTuple):
    """The robot's shapes, each in its link's axes. A sphere is a capsule of no length."""

    links: Ints  # (S,)
    kinds: Ints  # (S,)
    centres: Floats  # (S, 3)
    axes: Floats  # (S, 3, 3), one in each row
    sizes: Floats  # (S, 3): half sizes. A round shape's are its radius twice, and its half length


class Lens(NamedTuple):
    lefts: Floats  # (columns,)
    ups: Floats  # (rows,)
    far: float


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nnan"})
def draw_terrain(terrain: Packed, lens: Lens, eyes: Floats, views: Floats, out: Floats) -> None:
    """Fill (N, pixels) pictures, for (N, 3) eyes and their (N, 3, 3) axes, one in each row."""
    lefts = np.outer(np.ones(len(lens.ups)), lens.lefts).ravel().astype(np.float32)
    ups = np.repeat(lens.ups, len(lens.lefts)).astype(np.float32)
    enter, leave = np.empty_like(ups), np.empty_like(ups)
    for n in range(len(eyes)):
        picture, eye, view = out[n], eyes[n], views[n]
        a, b, c = _nearness(view, (0.0, 0.0, 1.0), max(eye[2], 1e-6))
        for p in range(len(picture)):
            picture[p] = a + b * lefts[p] + c * ups[p]
        for s in range(len(terrain.bounds)):
            if not _may_be_seen(terrain.bounds[s], lens, eye, view):
                continue
            enter[:], leave[:] = 1e6, 0
            for i in range(terrain.plane_starts[s], terrain.plane_starts[s + 1]):
                normal = _row(terrain.planes, i)
                above = _dot(normal, (eye[0], eye[1], eye[2])) + terrain.planes[i, 3]
                a, b, c = _nearness(view, normal, above if abs(above) > 1e-6 else 1e-6)
                if above > -1e-6:
                    for p in range(len(picture)):
                        enter[p] = min(enter[p], a + b * lefts[p] + c * ups[p])
                else:
                    for p in range(len(picture)):
                        leave[p] = max(leave[p], a + b * lefts[p] + c * ups[p])
            for p in range(len(picture)):
                picture[p] = max(picture[p], enter[p] if enter[p] >= leave[p] else np.float32(0))


@njit(cache=True, nogil=True)
def draw_hull(hull: Hull, lens: Lens, origins: Floats, turns: Floats, out: Floats) -> None:
    """Draw links at (N, 25, 3) origins, turned by (N, 25, 3, 3) matrices, over the pictures."""
    in_column = np.empty(len(lens.lefts), np.bool_)
    for n in range(len(out)):
        for s in range(len(hull.links)):
            turn, (sx, sy, sz) = turns[n, hull.links[s]], _row(hull.sizes, s)
            centre = _along(
                _row(origins[n], hull.links[s]), _turned(turn, _row(hull.centres, s)), 1
            )
            z = _turned(turn, _row(hull.axes[s], 2))
            ends = _along(centre, z, -sz), _along(centre, z, sz)
            radius = sqrt(sx * sx + sy * sy) if hull.kinds[s] == BOX else sx
            if _side(ends, radius, 2, lens.ups[-1]) < 0 or _side(ends, radius, 2, lens.ups[0]) > 0:
                continue
            x, y = _turned(turn, _row(hull.axes[s], 0)), _turned(turn, _row(hull.axes[s], 1))
            eye = -_dot(centre, x), -_dot(centre, y), -_dot(centre, z)
            for column, left in enumerate(lens.lefts):
                in_column[column] = _side(ends, radius, 1, left) == 0
            for row, up in enumerate(lens.ups):
                if _side(ends, radius, 2, up) != 0:
                    continue
                for column, left in enumerate(lens.lefts):
                    if in_column[column]:
                        ray, pixel = (1.0, left, up), row * len(lens.lefts) + column
                        way = _dot(ray, x), _dot(ray, y), _dot(ray, z)
                        reach = _reach(hull.kinds[s], (sx, sy, sz), eye, way)
                        out[n, pixel] = max(out[n, pixel], 1 / max(reach, 1e-6))


@njit(cache=True, inline="always")
def _nearness(view: Floats, normal: Vec3, above: float) -> tuple[np.float32, ...]:
    """Return a plane's nearness at the picture's centre, and its slopes to the left and up."""
    a, b, c = _turned(view, normal)
    return np.float32(-a / above), np.float32(-b / above), np.float32(-c / above)


@njit(cache=True, inline="always")
def _may_be_seen(bounds: Floats, lens: Lens, eye: Floats, view: Floats) -> bool:
    """Return False for a box that is out of range, or wholly beyond one side of the view."""
    reach = lens.far * sqrt(1 + lens.lefts[0] ** 2 + lens.ups[0] ** 2)
    for k in range(2):
        if not bounds[0, k] - reach < eye[k] < bounds[1, k] + reach:
            return False
    for axis, slope in ((1, lens.lefts[0]), (2, lens.ups[0])):
        for sign in (-1, 1):
            inside = 0.0
            for k in range(3):
                normal = slope * view[0, k] + sign * view[axis, k]
                inside += normal * (bounds[int(normal > 0), k] - eye[k])
            if inside < 0:
                return False
    return True


@njit(cache=True, inline="always")
def _side(ends: tuple[Vec3, Vec3], radius: float, axis: int, slope: float) -> int:
    """Return on which side of a row's or column's plane a capsule lies, or 0 if it is cut."""
    first, second = ends[0][axis] - slope * ends[0][0], ends[1][axis] - slope * ends[1][0]
    margin = radius * sqrt(1 + slope * slope)
    return int(min(first, second) > margin) - int(max(first, second) < -margin)


@njit(cache=True, inline="always")
def _reach(kind: int, size: Vec3, eye: Vec3, way: Vec3) -> float:
    """Return how far a ray runs to a shape, in the shape's axes. A miss is inf."""
    spans = _in_slab(eye[2], way[2], size[2])
    if kind == BOX:
        x, y = _in_slab(eye[0], way[0], size[0]), _in_slab(eye[1], way[1], size[1])
        return _entry(spans, (max(x[0], y[0]), min(x[1], y[1])))
    reach = _entry(spans, _in_ball((eye[0], eye[1], 0.0), (way[0], way[1], 0.0), size[0]))
    if kind == CAPSULE:
        for end in (-size[2], size[2]):
            span = _in_ball((eye[0], eye[1], eye[2] - end), way, size[0])
            reach = min(reach, _entry(span, span))
    return reach


@njit(cache=True, inline="always")
def _entry(first: tuple[float, float], second: tuple[float, float]) -> float:
    enter = max(first[0], second[0], 0.0)
    return enter if enter <= min(first[1], second[1]) else inf


@njit(cache=True, inline="always")
def _in_slab(start: float, rate: float, half: float) -> tuple[float, float]:
    inverse = 1 / (rate if abs(rate) > 1e-12 else 1e-12)
    return -start * inverse - half * abs(inverse), -start * inverse + half * abs(inverse)


@njit(cache=True, inline="always")
def _in_ball(start: Vec3, way: Vec3, radius: float) -> tuple[float, float]:
    a, b = _dot(way, way) + 1e-18, _dot(start, way)
    square = b * b - a * (_dot(start, start) - radius * radius)
    return ((-b - sqrt(square)) / a, (-b + sqrt(square)) / a) if square >= 0 else (inf, -inf)


@njit(cache=True, inline="always")
def _row(table: Floats, index: int) -> Vec3:
    return float(table[index, 0]), float(table[index, 1]), float(table[index, 2])


@njit(cache=True)
def _dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True)
def _along(start: Vec3, way: Vec3, length: float) -> Vec3:
    return start[0] + length * way[0], start[1] + length * way[1], start[2] + length * way[2]


@njit(cache=True, inline="always")
def _turned(matrix: Floats, v: Vec3) -> Vec3:
    return _dot(_row(matrix, 0), v), _dot(_row(matrix, 1), v), _dot(_row(matrix, 2), v)
