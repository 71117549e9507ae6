import mujoco
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from mocap2e1.exchange import export_entry
from mocap2e1.terrain import Solid, Terrain

RAMP = Solid(np.array([(x, y, z) for y in (-1.0, 1.0) for x, z in ((2, 0), (3, 0), (3, 0.4))]))
TERRAIN = Terrain((Solid.block((1, 0.2), (0.6, 1.2, 0.3), yaw=0.5), RAMP))


@pytest.fixture
def folder(make_entry, tmp_path):
    return export_entry(make_entry("a <b> & c", terrain=TERRAIN), "gmr", tmp_path).parent


def test_the_mesh_is_closed_and_has_the_solids_volume(folder):
    mesh = trimesh.load_mesh(folder / "a <b> & c.terrain.obj")
    assert mesh.is_volume and mesh.volume == pytest.approx(0.6 * 1.2 * 0.3 + 0.4)


def test_mujoco_finds_the_same_heights_in_the_urdf(folder):
    spec = mujoco.MjSpec.from_file(str(folder / "a <b> & c.terrain.urdf"))
    spec.strippath = False
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_forward(model, data)
    points = np.random.default_rng(0).uniform((0, -1.2), (3.2, 1.2), (300, 2))
    down = np.array([0, 0, -1.0])
    rays = np.array(
        [mujoco.mj_ray(model, data, np.r_[p, 1], down, None, 1, -1, None) for p in points]
    )
    assert_allclose(np.where(rays < 0, 0, 1 - rays), TERRAIN.height(points), atol=1e-5)


def test_flat_ground_replaces_an_earlier_exports_obstacles(folder, make_entry):
    export_entry(make_entry("a <b> & c"), "gmr", folder)
    assert not list(folder.glob("*.terrain*"))
