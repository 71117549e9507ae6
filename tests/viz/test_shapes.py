from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mocap2e1.human import JOINTS
from mocap2e1.robot import e1
from mocap2e1.robot.description import VisualMesh
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.viz import framing
from mocap2e1.viz.figures import BONES, bone_frames, robot_figure
from mocap2e1.viz.pictures.camera import Camera
from mocap2e1.viz.shapes import rotation_matrices, rounded

millimetres, tenths = st.integers(10, 300), st.integers(1, 10)
seeds = st.integers(0, 2**32 - 1)


@given(st.tuples(millimetres, millimetres, millimetres), tenths, tenths)
def test_a_rounded_box_is_closed_faces_outward_and_has_its_size(size, corner, bevel):
    half = np.array(size) / 1000
    corner = half[:2].min() * corner / 10
    mesh = rounded(half, corner, min(corner, half[2]) * bevel / 10, (0, 0, 0))
    solid = trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)
    assert solid.is_watertight
    assert 0.3 < solid.volume / np.prod(2 * half) <= 1
    assert np.allclose(solid.bounds, [-half, half], atol=1e-5)


@given(seeds)
def test_rotation_matrices_agree_with_scipy(seed):
    rotations = Rotation.random(3, rng=seed)
    matrices = rotation_matrices(rotations.as_quat(scalar_first=True))
    assert np.allclose(matrices, rotations.as_matrix())


@given(seeds)
def test_each_bone_points_from_its_joint_to_the_next(seed):
    joints = np.random.default_rng(seed).normal(size=(len(JOINTS), 3))
    joints[BONES[0, 1]] = joints[BONES[0, 0]] - (0, 0, 1)  # straight down
    start, quat = bone_frames(joints)
    lengths = np.linalg.norm(joints[BONES[:, 1]] - start, axis=1, keepdims=True)
    assert np.allclose(start + lengths * rotation_matrices(quat)[:, :, 2], joints[BONES[:, 1]])


def test_the_camera_is_upright_and_not_mirrored():
    camera = Camera(np.array([0.0, -1, 0]), np.zeros(3), side=100)
    edge = np.tan(framing.FOV / 2)
    pixels = camera.project(np.array([(0, 0, 0), (edge, 0, 0), (0, 0, edge)]))
    assert np.allclose(pixels, [(50, 50), (100, 50), (50, 0)])


@given(st.floats(-3, 3), st.integers(2, 3))
def test_copies_side_by_side_stand_evenly_from_left_to_right_in_lanes(heading, count):
    ahead = np.array([np.cos(heading), np.sin(heading), 0])
    path = np.outer(np.linspace(0, 4, 20), ahead) + np.array([0, 0, 0.8])
    box = Terrain((Solid.block(2 * ahead[:2], (0.5, 1.5, 0.6), heading),))
    shifts, eye = framing.side_by_side(path, box, count, height=1.4)
    columns = Camera(100 * eye, np.zeros(3), side=10_000).project(shifts)[:, 0]
    assert (np.diff(columns) > 10).all()
    assert (np.abs(np.diff(np.cross(ahead, shifts)[:, 2])) > 1.5).all()


def test_a_users_mesh_replaces_the_hull_unless_its_file_is_gone(tmp_path):
    def pelvis(file):
        base = replace(e1().links[0], meshes=(VisualMesh(str(file), scale=(2, 2, 2)),))
        return robot_figure(replace(e1(), links=(base, *e1().links[1:]))).parts[0].vertices

    trimesh.creation.box((1, 1, 1)).export(tmp_path / "cube.stl")
    assert np.ptp(pelvis(tmp_path / "cube.stl")) == pytest.approx(2)
    assert np.array_equal(pelvis(tmp_path / "gone.stl"), robot_figure(e1()).parts[0].vertices)
