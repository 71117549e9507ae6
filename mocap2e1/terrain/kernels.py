"""Compiled geometry queries on a floor at z = 0 and a set of convex solids.

numba is slow to import, so this module is loaded by the first query of a terrain that has solids.
The loops index scalars and fill arrays that they are given, which compiles several times faster.
"""

from math import inf, sqrt

from numba import njit

from mocap2e1.terrain.solid import Packed
from mocap2e1.units import Floats


@njit(cache=True, nogil=True)
def nearest_surfaces(terrain: Packed, points: Floats, out: Floats) -> None:
    """Fill (N, 4) rows with the signed distances of (N, 3) points, and their gradients."""
    bounds = terrain.bounds
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        best = (z, 0.0, 0.0, 1.0)
        for s in range(len(bounds)):
            reach = max(best[0], 0.0)
            if (
                bounds[s, 0, 0] - reach < x < bounds[s, 1, 0] + reach
                and bounds[s, 0, 1] - reach < y < bounds[s, 1, 1] + reach
                and z < bounds[s, 1, 2] + reach
            ):
                found = _nearest_on_solid(terrain, s, x, y, z)
                if found[0] < best[0]:
                    best = found
        out[n, 0], out[n, 1], out[n, 2], out[n, 3] = best


@njit(cache=True, inline="always")
def _nearest_on_solid(
    terrain: Packed, solid: int, x: float, y: float, z: float
) -> tuple[float, float, float, float]:
    p, first, stop = terrain.planes, terrain.plane_starts[solid], terrain.plane_starts[solid + 1]
    distance, nx, ny, nz = -inf, 0.0, 0.0, 1.0
    for i in range(first, stop):
        above = p[i, 0] * x + p[i, 1] * y + p[i, 2] * z + p[i, 3]
        buried = p[i, 2] < -0.999 and p[i, 3] < 1e-3  # there is no way out through the floor
        if above > distance and not buried:
            distance, nx, ny, nz = above, p[i, 0], p[i, 1], p[i, 2]
    fx, fy, fz = x - distance * nx, y - distance * ny, z - distance * nz
    over_face = True
    for i in range(first, stop):
        over_face &= p[i, 0] * fx + p[i, 1] * fy + p[i, 2] * fz + p[i, 3] < 1e-9
    if distance > 0 and not over_face:
        distance, e = inf, terrain.edges
        for i in range(terrain.edge_starts[solid], terrain.edge_starts[solid + 1]):
            ex, ey, ez = e[i, 1, 0] - e[i, 0, 0], e[i, 1, 1] - e[i, 0, 1], e[i, 1, 2] - e[i, 0, 2]
            dx, dy, dz = x - e[i, 0, 0], y - e[i, 0, 1], z - e[i, 0, 2]
            along = (dx * ex + dy * ey + dz * ez) / (ex * ex + ey * ey + ez * ez)
            along = min(max(along, 0.0), 1.0)
            dx, dy, dz = dx - along * ex, dy - along * ey, dz - along * ez
            gap = sqrt(dx * dx + dy * dy + dz * dz + 1e-30)
            if gap < distance:
                distance, nx, ny, nz = gap, dx / gap, dy / gap, dz / gap
    return distance, nx, ny, nz


@njit(cache=True, nogil=True)
def raise_to_tops(terrain: Packed, groups: Floats, heights: Floats) -> None:
    """Raise (N, K) heights to the solids over (N, K, 2) points. Each K lie close together."""
    b = terrain.bounds
    for n in range(len(groups)):
        west, east, south, north = inf, -inf, inf, -inf
        for k in range(groups.shape[1]):
            x, y = groups[n, k, 0], groups[n, k, 1]
            west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
        for s in range(len(b)):
            if east < b[s, 0, 0] or west > b[s, 1, 0] or north < b[s, 0, 1] or south > b[s, 1, 1]:
                continue
            sky = b[s, 1, 2] + 1
            for k in range(groups.shape[1]):
                x, y = groups[n, k, 0], groups[n, k, 1]
                if b[s, 0, 0] <= x <= b[s, 1, 0] and b[s, 0, 1] <= y <= b[s, 1, 1]:
                    top = sky - _entry(terrain, s, x, y, sky, 0.0, 0.0, -1.0)
                    heights[n, k] = max(heights[n, k], top)


@njit(cache=True, nogil=True)
def shorten_rays(terrain: Packed, origins: Floats, ways: Floats, reaches: Floats) -> None:
    """Cut the (N,) reaches of (N, 3) rays where they first enter a solid."""
    for n in range(len(origins)):
        x, y, z = origins[n, 0], origins[n, 1], origins[n, 2]
        for s in range(len(terrain.bounds)):
            reach = _entry(terrain, s, x, y, z, ways[n, 0], ways[n, 1], ways[n, 2])
            reaches[n] = min(reaches[n], reach)


@njit(cache=True, inline="always")
def _entry(
    terrain: Packed, solid: int, x: float, y: float, z: float, dx: float, dy: float, dz: float
) -> float:
    """Return where a ray enters a solid: 0 if it starts inside, inf if it misses."""
    enter, leave, p = 0.0, inf, terrain.planes
    for i in range(terrain.plane_starts[solid], terrain.plane_starts[solid + 1]):
        above = p[i, 0] * x + p[i, 1] * y + p[i, 2] * z + p[i, 3]
        rate = p[i, 0] * dx + p[i, 1] * dy + p[i, 2] * dz
        if rate < -1e-12:
            enter = max(enter, -above / rate)
        elif rate > 1e-12:
            leave = min(leave, -above / rate)
        elif above > 0:
            leave = -inf
    return enter if enter <= leave else inf
