import subprocess
import sys

import mujoco
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mocap2e1.robot import e1
from mocap2e1.scene import TERRAIN_GROUP, scene_xml
from mocap2e1.terrain import SCAN_GRID, Solid, Terrain

seeds = st.integers(0, 2**32 - 1)
BOX = Terrain((Solid.block((1, 0), (1, 2, 0.5)),))


def random_terrain(random):
    """Blocks on the floor, tilted blocks, and rocks, which may overlap or float."""
    solids = []
    for kind in random.integers(3, size=random.integers(1, 5)):
        place = random.uniform(-1.5, 1.5, 2)
        block = Solid.block(place, random.uniform(0.1, 1.2, 3), random.uniform(0, 7))
        tilted = Rotation.from_rotvec(random.normal(0, 0.2, 3)).apply(block.vertices)
        rock = random.uniform(-0.5, 0.5, (9, 3)) + np.append(place, random.uniform(0, 1))
        solids.append((block, Solid(tilted), Solid(rock))[kind])
    return Terrain(tuple(solids))


def points_around(random, count=40):
    return random.uniform((-2.5, -2.5, 0.01), (2.5, 2.5, 2), (count, 3))


class Simulated:
    """The terrain as MuJoCo has it, with a small sphere to measure distances from."""

    RADIUS = 0.001

    def __init__(self, terrain):
        spec = mujoco.MjSpec.from_string(scene_xml(e1(), terrain))
        spec.worldbody.add_body(mocap=True).add_geom(name="probe", size=[self.RADIUS] * 3, group=5)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.geoms = np.flatnonzero(self.model.geom_group == TERRAIN_GROUP)
        mujoco.mj_kinematics(self.model, self.data)

    def ray(self, origin, direction):
        groups = (np.arange(6) == TERRAIN_GROUP).astype(np.uint8)
        geom = np.zeros(1, np.int32)
        reach = mujoco.mj_ray(self.model, self.data, origin, direction, groups, True, -1, geom)
        return reach if reach >= 0 else np.inf

    def distance(self, point):
        self.data.mocap_pos[0], probe = point, self.model.geom("probe").id
        mujoco.mj_kinematics(self.model, self.data)
        gaps = [
            mujoco.mj_geomDistance(self.model, self.data, probe, g, 9, None) for g in self.geoms
        ]
        return min(gaps) + self.RADIUS


@given(seeds)
def test_rays_and_heights_agree_with_mujoco(seed):
    random = np.random.default_rng(seed)
    terrain, points = random_terrain(random), points_around(random)
    simulated = Simulated(terrain)
    points = points[terrain.signed_distance(points) > 0]
    ways = random.normal(size=points.shape)
    expected = [simulated.ray(*ray) for ray in zip(points, ways, strict=True)]
    assert terrain.cast_rays(points, ways) == pytest.approx(expected, abs=1e-4)
    drops = [simulated.ray([x, y, 9], [0, 0, -1]) for x, y, _ in points]
    assert terrain.height(points[:, :2]) == pytest.approx(9 - np.array(drops), abs=1e-4)


@given(seeds)
def test_distances_agree_with_mujoco(seed):
    random = np.random.default_rng(seed)
    terrain, points = random_terrain(random), points_around(random)
    points = points[terrain.signed_distance(points) > 0.005]
    expected = list(map(Simulated(terrain).distance, points))
    assert terrain.signed_distance(points) == pytest.approx(expected, abs=1e-4)


@given(seeds)
def test_a_step_down_the_gradient_lands_on_the_surface(seed):
    random = np.random.default_rng(seed)
    terrain, points = random_terrain(random), points_around(random)
    distance, gradient = terrain.nearest_surface(points)
    assert np.linalg.norm(gradient, axis=1) == pytest.approx(1)
    landed = (points - distance[:, None] * gradient)[distance > 0]
    assert terrain.signed_distance(landed) == pytest.approx(0, abs=1e-7)


@given(seeds)
def test_distances_are_negative_exactly_where_rays_cannot_start(seed):
    random = np.random.default_rng(seed)
    terrain, points = random_terrain(random), points_around(random, 400)
    blocked = terrain.cast_rays(points, (0, 0, 1)) == 0
    assert np.array_equal(terrain.signed_distance(points) < 0, blocked)


@given(seeds)
def test_each_solids_mesh_is_closed_and_faces_outwards(seed):
    for solid in random_terrain(np.random.default_rng(seed)).solids:
        for vertices in (solid.vertices, solid.vertices * (1, -1, 1)):
            mesh = trimesh.Trimesh(*Terrain((Solid(vertices),)).mesh())
            assert mesh.is_volume
            assert mesh.volume == pytest.approx(mesh.convex_hull.volume)


@given(seeds, st.floats(-np.pi, np.pi), st.floats(-1.5, 1.5))
def test_the_scan_turns_with_the_base_and_ignores_its_pitch(seed, yaw, pitch):
    terrain = random_terrain(np.random.default_rng(seed))
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:2, 3] = Rotation.from_euler("z", yaw).as_matrix(), (3, -2)
    turn = Rotation.from_euler("ZY", [yaw, pitch]).as_quat(scalar_first=True)
    scan = terrain.transformed(matrix).height_scan(np.array([[3, -2, 0.7, *turn]]))
    assert scan.shape == (1, 231)
    assert scan[0] == pytest.approx(terrain.height(SCAN_GRID) - 0.7, abs=1e-6)


@pytest.mark.parametrize(
    ("point", "distance", "gradient"),
    [
        ((1, 0, 0.7), 0.2, (0, 0, 1)),
        ((0.2, 0, 0.9), 0.5, (-0.6, 0, 0.8)),
        ((0.6, 0, 0.01), -0.1, (-1, 0, 0)),  # the way out is never through the floor
        ((-3, 0, -0.1), -0.1, (0, 0, 1)),
    ],
)
def test_distances_to_a_box(point, distance, gradient):
    found = BOX.nearest_surface(point)
    assert found[0] == pytest.approx(distance)
    assert found[1] == pytest.approx(gradient)


@pytest.mark.parametrize("terrain", [Terrain(), BOX])
@pytest.mark.parametrize("shape", [(), (0,), (2, 5), (2, 0)])
def test_queries_keep_the_shape_of_their_points(terrain, shape):
    points = np.full((*shape, 3), 2, np.float32)
    assert np.array_equal(terrain.height(points[..., :2]), np.zeros(shape))
    assert np.array_equal(terrain.cast_rays(points, (0, 0, -2)), np.ones(shape))
    assert terrain.signed_distance(points).shape == shape


def test_a_block_is_a_box_in_any_order_of_corners_and_a_wedge_is_not():
    block = Solid.block((1, 2), (0.4, 0.8, 0.6), 0.3)
    box = Solid(block.vertices[::-1]).box
    assert box.center == pytest.approx((1, 2, 0.3))
    assert box.half_size == pytest.approx((0.2, 0.4, 0.3))
    assert box.axes[:, 0] == pytest.approx((np.cos(0.3), np.sin(0.3), 0))
    assert Solid(block.vertices[[0, 2, 4, 5, 6, 7]]).box is None


def test_flat_ground_and_blocks_load_no_heavy_library():
    script = """
import sys
from mocap2e1.terrain import Solid, Terrain
flat = Terrain()
flat.height((0, 0)), flat.signed_distance((0, 0, 1)), flat.cast_rays((0, 0, 1), (0, 0, -1))
Terrain((Solid.block((0, 0), (1, 1, 1)),)).mesh()
print(*{"numba", "scipy", "trimesh"} & set(sys.modules))
"""
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
