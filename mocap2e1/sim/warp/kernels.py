# mypy: ignore-errors
"""Questions to a terrain's mesh, in Warp's language."""

import warp as wp
from mujoco_warp._src.ray import ray_geom

wp.set_module_options({"enable_backward": False})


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


@wp.kernel
def depths(
    mesh: wp.uint64,
    far: float,
    robots: wp.array[wp.int64],
    eyes: wp.array[wp.vec3],
    turns: wp.array[wp.mat33],
    rays: wp.array[wp.vec3],
    kinds: wp.array[int],
    sizes: wp.array[wp.vec3],
    places: wp.array2d[wp.vec3],
    axes: wp.array2d[wp.mat33],
    out: wp.array2d[float],
):
    """Cast each of some robots' rays at the floor, the mesh and that robot's own shapes."""
    n, pixel = wp.tid()
    robot, eye, stretch = int(robots[n]), eyes[n], wp.length(rays[pixel])
    way, reach = turns[n] @ rays[pixel] / stretch, far * stretch
    if way[2] < 0.0:
        reach = wp.min(reach, -eye[2] / way[2])
    hit = wp.mesh_query_ray(mesh, eye, way, reach)
    if hit.result:
        reach = hit.t
    for s in range(kinds.shape[0]):
        distance, _ = ray_geom(places[robot, s], axes[robot, s], sizes[s], eye, way, kinds[s])
        if distance >= 0.0:
            reach = wp.min(reach, distance)
    out[n, pixel] = reach / stretch
