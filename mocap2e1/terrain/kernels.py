"""Compiled geometry queries on a floor at z = 0 and a set of convex solids.

numba is slow to import, so this module is loaded by the first query of a terrain that has solids.
"""

import numpy as np
from numba import njit

from mocap2e1.terrain.solid import Packed
from mocap2e1.units import Floats

Nearest = tuple[float, float, float, float]
"""A signed distance, and the unit direction in which it grows."""


@njit(cache=True, fastmath=True)
def nearest_surface(terrain: Packed, x: float, y: float, z: float) -> Nearest:
    """Return the signed distance from one point to the terrain, and its gradient."""
    best = (z, 0.0, 0.0, 1.0)
    for solid in range(len(terrain.bounds)):
        low, high = terrain.bounds[solid, 0], terrain.bounds[solid, 1]
        if max(low[0] - x, x - high[0], low[1] - y, y - high[1], z - high[2]) < max(best[0], 0):
            found = _nearest_on_solid(terrain, solid, x, y, z)
            if found[0] < best[0]:
                best = found
    return best


@njit(cache=True, fastmath=True)
def _nearest_on_solid(terrain: Packed, solid: int, x: float, y: float, z: float) -> Nearest:
    planes = terrain.planes[terrain.plane_starts[solid] : terrain.plane_starts[solid + 1]]
    distance, nx, ny, nz = -1e30, 0.0, 0.0, 1.0
    for p in planes:
        above = p[0] * x + p[1] * y + p[2] * z + p[3]
        buried = p[2] < -0.999 and p[3] < 1e-3  # there is no way out through the floor
        if above > distance and not buried:
            distance, nx, ny, nz = above, p[0], p[1], p[2]
    fx, fy, fz = x - distance * nx, y - distance * ny, z - distance * nz
    over_face = True
    for p in planes:
        over_face &= p[0] * fx + p[1] * fy + p[2] * fz + p[3] < 1e-9
    best = (distance, nx, ny, nz)
    if distance <= 0 or over_face:
        return best
    distance = 1e30
    for edge in terrain.edges[terrain.edge_starts[solid] : terrain.edge_starts[solid + 1]]:
        ex, ey, ez = edge[1, 0] - edge[0, 0], edge[1, 1] - edge[0, 1], edge[1, 2] - edge[0, 2]
        dx, dy, dz = x - edge[0, 0], y - edge[0, 1], z - edge[0, 2]
        along = min(max((dx * ex + dy * ey + dz * ez) / (ex * ex + ey * ey + ez * ez), 0.0), 1.0)
        dx, dy, dz = dx - along * ex, dy - along * ey, dz - along * ez
        length = max(np.sqrt(dx * dx + dy * dy + dz * dz), 1e-12)
        if length < distance:
            distance, best = length, (length, dx / length, dy / length, dz / length)
    return best


@njit(cache=True, nogil=True)
def nearest_surfaces(terrain: Packed, points: Floats) -> Floats:
    """Return `nearest_surface` of (N, 3) points, as (N, 4)."""
    out = np.empty((len(points), 4))
    for n, point in enumerate(points):
        out[n] = nearest_surface(terrain, point[0], point[1], point[2])
    return out


@njit(cache=True, nogil=True)
def heights(terrain: Packed, groups: Floats) -> Floats:
    """Return the highest surface above (N, K, 2) points. Each group of K lies close together."""
    out = np.zeros(groups.shape[:2])
    for n, points in enumerate(groups):
        xs, ys = points[:, 0], points[:, 1]
        west, east, south, north = xs.min(), xs.max(), ys.min(), ys.max()
        for solid, (low, high) in enumerate(terrain.bounds):
            if east < low[0] or west > high[0] or north < low[1] or south > high[1]:
                continue
            top = high[2] + 1
            for k in range(len(points)):
                if low[0] <= xs[k] <= high[0] and low[1] <= ys[k] <= high[1]:
                    drop = _entry(terrain, solid, xs[k], ys[k], top, 0.0, 0.0, -1.0)
                    out[n, k] = max(out[n, k], top - drop)
    return out


@njit(cache=True, nogil=True)
def rays(terrain: Packed, origins: Floats, directions: Floats) -> Floats:
    """Return how far each of (N, 3) rays runs, in lengths of its direction; inf for a miss."""
    out = np.full(len(origins), np.inf)
    for n in range(len(origins)):
        (x, y, z), (dx, dy, dz) = origins[n], directions[n]
        if dz < 0:
            out[n] = max(-z / dz, 0.0)
        for solid in range(len(terrain.bounds)):
            out[n] = min(out[n], _entry(terrain, solid, x, y, z, dx, dy, dz))
    return out


@njit(cache=True, inline="always")
def _entry(
    terrain: Packed, solid: int, x: float, y: float, z: float, dx: float, dy: float, dz: float
) -> float:
    """Return where a ray enters a solid: 0 if it starts inside, inf if it misses."""
    enter, leave, p = 0.0, np.inf, terrain.planes
    for i in range(terrain.plane_starts[solid], terrain.plane_starts[solid + 1]):
        above = p[i, 0] * x + p[i, 1] * y + p[i, 2] * z + p[i, 3]
        rate = p[i, 0] * dx + p[i, 1] * dy + p[i, 2] * dz
        if rate < -1e-12:
            enter = max(enter, -above / rate)
        elif rate > 1e-12:
            leave = min(leave, -above / rate)
        elif above > 0:
            leave = -np.inf
    return enter if enter <= leave else np.inf
