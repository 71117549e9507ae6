import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from mocap2e1.errors import FileError
from mocap2e1.terrain import Terrain
from mocap2e1.terrain.decompose import convex_solids
from mocap2e1.terrain.meshes import MESH_SUFFIXES, read_terrain

CELL = 0.3
STAIRS = np.array([[[1, 0, 0]], [[1, 1, 0]], [[1, 1, 1]]], bool)


def skin(cells):
    """Return the triangles around the filled cells of a grid, facing outwards."""
    padded, quads = np.pad(cells, 1), []
    for axis, side in np.ndindex(3, 2):
        across, up = np.eye(3)[[(axis + 1) % 3, (axis + 2) % 3]]
        face = np.array([0 * up, across, across + up, up])[:: 2 * side - 1] + side * np.eye(3)[axis]
        bare = padded & ~np.roll(padded, 1 - 2 * side, axis)
        quads += [CELL * (cell - 1 + face) for cell in np.argwhere(bare)]
    return np.reshape(quads, (-1, 4, 3))[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)


def volume(solids):
    return sum(ConvexHull(solid.vertices).volume for solid in solids)


def save(path, triangles):
    trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles)).export(path)
    return path


def box(low, high):
    return trimesh.creation.box(bounds=[low, high]).triangles


def sheet(heights, spacing):
    grid = np.dstack([*np.indices(heights.shape) * spacing, heights])
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


@given(arrays(bool, (3, 3, 3), fill=st.nothing()), st.floats(0, 7))
def test_any_pile_of_cubes_is_cut_exactly(cells, yaw):
    turn = Rotation.from_euler("z", yaw).as_matrix()
    solids = convex_solids(skin(cells) @ turn.T)
    middles = CELL * (np.argwhere(np.ones_like(cells)) + 0.5) @ turn.T
    inside = Terrain(tuple(solids)).cast_rays(middles, (0, 0, 1)) == 0
    assert np.array_equal(inside, cells.ravel())
    assert volume(solids) == pytest.approx(cells.sum() * CELL**3, rel=1e-3)


@given(arrays(float, (3, 4), elements=st.floats(0.05, 0.6), fill=st.nothing()))
def test_an_open_sheet_is_filled_down_to_the_floor(heights):
    triangles = sheet(heights, 0.5)
    terrain = Terrain(tuple(convex_solids(triangles)))
    points = np.array([(0.6, 0.3, 0.1), (0.15, 0.2, 0.65)]) @ triangles
    assert terrain.height(points[..., :2]) == pytest.approx(points[..., 2], abs=0.002)
    assert (terrain.cast_rays(points * (1, 1, 0.1), (0, 0, 1)) == 0).all()


@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
def test_stairs_become_one_box_a_step(tmp_path, suffix):
    terrain = read_terrain(save(tmp_path / f"stairs{suffix}", skin(STAIRS)))
    assert [solid.box is not None for solid in terrain.solids] == [True] * 3
    places = [(x, 0.1) for x in (-0.1, 0.1, 0.4, 0.7)]
    assert terrain.height(places) == pytest.approx([0, 0.3, 0.6, 0.9], abs=1e-6)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda faces: faces[:, ::-1], id="inside out"),
        pytest.param(lambda faces: np.vstack([faces[::2], faces[1::2, ::-1]]), id="mixed winding"),
        pytest.param(lambda faces: np.vstack([faces, faces[:, ::-1]]), id="two-sided"),
        pytest.param(lambda faces: faces[faces[..., 2].max(axis=1) > 0], id="no underside"),
        pytest.param(
            lambda faces: np.vstack([faces, box((-9, -9, -1), (9, 9, 0))]), id="on a slab"
        ),
        pytest.param(
            lambda f: f + np.random.default_rng(0).normal(0, 1e-5, f.shape), id="unwelded"
        ),
    ],
)
def test_untidy_exports_give_the_same_stairs(tmp_path, spoil):
    terrain = read_terrain(save(tmp_path / "stairs.stl", spoil(skin(STAIRS))))
    assert volume(terrain.solids) == pytest.approx(6 * CELL**3, rel=0.002)


@given(st.floats(0, 7), st.sampled_from([3, 4, 6]))
def test_a_box_with_rounded_corners_is_still_a_box(yaw, decimals):
    turned = box((1, 1, 0), (1.4, 2.5, 0.47)) @ Rotation.from_euler("z", yaw).as_matrix()
    (solid,) = convex_solids(turned.round(decimals))
    assert sorted(2 * solid.box.half_size) == pytest.approx([0.4, 0.47, 1.5], abs=0.003)


def test_the_space_under_a_table_stays_free(tmp_path):
    table = np.array([[[1, 1]], [[0, 1]], [[1, 1]]], bool)
    terrain = read_terrain(save(tmp_path / "table.obj", skin(table)))
    assert terrain.height((0.45, 0.15)) == pytest.approx(0.6)
    assert terrain.cast_rays((0.45, 0.15, 0.1), (0, 0, 1)) == pytest.approx(0.2)


def test_the_mesh_shares_the_clips_units_and_axes(tmp_path):
    path = save(tmp_path / "BOX.OBJ", box((0, 0, -100), (50, 40, 0)))
    to_world = np.array([[0.01, 0, 0, 0], [0, 0, -0.01, 0], [0, 0.01, 0, 0], [0, 0, 0, 1]])
    assert read_terrain(path, to_world).height((0.25, 0.9)) == pytest.approx(0.4)


def test_an_obj_as_people_save_it(tmp_path):
    lines = ["# Größe", "mtllib missing.mtl", "", "o ramp", "v 0 0 0", "v\t2\t0\t0.5"]
    lines += ["v  2 1 .5 ", "v 0 1 0", "vn 0 0 1", "f 1//1 2//1 3//1 4//1"]
    (tmp_path / "ramp.obj").write_text("\r\n".join(lines), "utf-8-sig")
    assert read_terrain(tmp_path / "ramp.obj").height((1, 0.5)) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("triangles", "cause"),
    [
        (box((0, 0, 0), (50, 50, 40)), "40 m high"),
        (box((0, 0, 0), (0.005, 0.005, 0.004)), "same units"),
        (box((0, 0, -0.5), (1, 1, -0.3)), "0.30 m below the floor"),
        (np.array([[(0, 0, 0), (1, 0, 0), (1, 0, 1)]], float), "no thickness"),
        (sheet(np.random.default_rng(0).uniform(0.1, 0.3, (20, 20)), 0.1), "more than 300"),
        (trimesh.creation.icosphere(4).triangles, "more than 1000 facets"),
    ],
)
def test_an_unusable_shape_is_refused_with_its_cause(tmp_path, triangles, cause):
    with pytest.raises(FileError, match=rf"terrain\.ply.*{cause}"):
        read_terrain(save(tmp_path / "terrain.ply", triangles))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("empty.obj", "", "no faces"),
        ("nan.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
        ("cut.obj", "v 0 0 0\nf 1 2 3\n", "not a readable OBJ"),
        ("text.glb", "not a mesh", "not a readable GLB"),
        ("scene.blend", "", "not a known kind"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(FileError, match=f"{name}.*{cause}"):
        read_terrain(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"gone\.obj.*cannot be read"):
        read_terrain(tmp_path / "gone.obj")
