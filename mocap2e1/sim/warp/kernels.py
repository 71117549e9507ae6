# mypy: ignore-errors
"""Questions to a terrain's mesh, in Warp's language. Each takes and fills one row a point."""

import warp as wp


@wp.kernel
def heights(mesh: wp.uint64, sky: float, points: wp.array2d[float], out: wp.array2d[float]):
    n = wp.tid()
    start = wp.vec3(points[n, 0], points[n, 1], sky)
    ray = wp.mesh_query_ray(mesh, start, wp.vec3(0.0, 0.0, -1.0), sky)
    out[n, 0] = wp.where(ray.result, sky - ray.t, 0.0)


@wp.kernel
def nearest_surfaces(
    mesh: wp.uint64, sky: float, points: wp.array2d[float], out: wp.array2d[float]
):
    """Give the signed distance, and then its gradient."""
    n = wp.tid()
    point = wp.vec3(points[n, 0], points[n, 1], points[n, 2])
    distance, away = point[2], wp.vec3(0.0, 0.0, 1.0)
    found = wp.mesh_query_point_sign_normal(mesh, point, wp.abs(distance) + sky)
    if found.result:
        gap = point - wp.mesh_eval_position(mesh, found.face, found.u, found.v)
        if found.sign * wp.length(gap) < distance:
            distance, away = found.sign * wp.length(gap), found.sign * wp.normalize(gap)
    out[n, 0] = distance
    for k in range(3):
        out[n, 1 + k] = away[k]
