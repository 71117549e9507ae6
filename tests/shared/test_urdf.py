from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap2e1.errors import FileError
from mocap2e1.library import Library
from mocap2e1.robot import e1
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.urdf import read_urdf
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain


def add(parent, tag, **values):
    return SubElement(parent, tag, {k: " ".join(map(str, np.ravel(v))) for k, v in values.items()})


def add_link(root, name, mass, com, inertia):
    inertial = add(link := add(root, "link", name=name), "inertial")
    add(inertial, "origin", xyz=com)
    add(inertial, "mass", value=mass)
    add(
        inertial,
        "inertia",
        **dict(zip(("ixx", "iyy", "izz", "ixy", "ixz", "iyz"), inertia, strict=True)),
    )
    return link


def add_joint(root, parent, child, kind, xyz, rpy=(0, 0, 0)):
    joint = add(root, "joint", name=child.replace("_link", "_joint"), type=kind)
    add(joint, "parent", link=parent)
    add(joint, "child", link=child)
    add(joint, "origin", xyz=xyz, rpy=rpy)
    return joint


@pytest.fixture
def urdf():
    """The built-in robot's links and joints as a URDF, for tests to change."""
    root = Element("robot", name="e1")
    for link in e1().links:
        add_link(root, link.name, link.mass, link.com, link.inertia)
        if link.parent:
            joint = add_joint(
                root,
                link.parent,
                link.name,
                "revolute" if link.joint else "fixed",
                link.position,
                link.rpy,
            )
        if hinge := link.joint:
            add(joint, "axis", xyz=hinge.axis)
            add(joint, "limit", lower=hinge.range[0], upper=hinge.range[1], **vars(hinge.limit))
    return root


@pytest.fixture
def read(urdf, tmp_path):
    def read():
        (tmp_path / "e1/urdf").mkdir(parents=True, exist_ok=True)
        ElementTree(urdf).write(tmp_path / "e1/urdf/e1.urdf")
        return read_urdf(tmp_path / "e1/urdf/e1.urdf")

    return read


def test_the_same_figures_give_the_same_model(read):
    theirs, ours = scene_model(read(), Terrain()), scene_model(e1(), Terrain())
    for name in (
        "body_pos",
        "body_quat",
        "body_mass",
        "body_ipos",
        "body_inertia",
        "jnt_range",
        "geom_size",
        "actuator_forcerange",
    ):
        assert_allclose(getattr(theirs, name), getattr(ours, name), atol=1e-8)


def test_changed_frames_agree_with_pinocchios_own_reading(urdf, read, tmp_path):
    import pinocchio as pin

    urdf.find("joint[@name='l_leg_knee_joint']/origin").attrib = {
        "xyz": "0.03 0.01 -0.3",
        "rpy": "0.1 -0.2 0.3",
    }
    robot, model = read(), pin.buildModelFromUrdf(str(tmp_path / "e1/urdf/e1.urdf"))
    angles, data = np.random.default_rng(0).uniform(*robot.ranges.T), model.createData()
    pin.framesForwardKinematics(model, data, angles)
    expected = [data.oMf[model.getFrameId(link.name)].translation for link in robot.links]
    assert_allclose(
        link_states(robot, np.r_[0, 0, 0, 1, 0, 0, 0, angles][None]).pos[0], expected, atol=1e-9
    )


def test_a_payload_joins_its_parent(urdf, read):
    base = e1().links[0]
    payload = add_link(urdf, "battery", base.mass, (0, 0, 0), (1e-3, 1e-3, 1e-3, 0, 0, 0))
    add(add(add(payload, "collision"), "geometry"), "box", size=(0.1, 0.2, 0.3))
    add_joint(urdf, "base_link", "battery", "fixed", np.add(base.com, (0, 0, 0.2)))
    loaded = read().links[0]
    assert loaded.mass == pytest.approx(2 * base.mass)
    assert_allclose(loaded.com, np.add(base.com, (0, 0, 0.1)))
    assert loaded.inertia[0] == pytest.approx(base.inertia[0] + 1e-3 + 2 * base.mass * 0.1**2)
    assert loaded.hull[:-1] == base.hull and loaded.hull[-1].size == (0.05, 0.1, 0.15)


def test_a_limit_is_never_above_the_built_in_one(urdf, read):
    urdf.find("joint[@name='l_leg_ankle_roll_joint']/limit").set("effort", "100")
    urdf.find("joint[@name='r_leg_ankle_roll_joint']/limit").set("effort", "60")
    assert read().effort[[5, 11]].tolist() == [70, 60]


def test_waist_roll_is_welded(urdf, read):
    urdf.find("joint[@name='waist_roll_joint']").set("type", "revolute")
    assert len(read().joints) == 23


@pytest.mark.parametrize("uri", ["../meshes/base.STL", "package://e1_description/meshes/base.STL"])
def test_meshes_are_found_or_missed_by_name(urdf, read, tmp_path, uri):
    add(add(add(urdf.find("link"), "visual"), "geometry"), "mesh", filename=uri)
    with pytest.raises(FileError, match=r"base\.STL is missing"):
        read()
    (tmp_path / "e1/meshes").mkdir()
    (tmp_path / "e1/meshes/base.STL").touch()
    assert read().links[0].meshes[0].file == str(tmp_path / "e1/meshes/base.STL")


@pytest.mark.parametrize(
    ("element", "key", "value", "cause"),
    [
        ("link[@name='l_leg_knee_link']", "name", "shin", "lacks 1 of the E1's links"),
        ("joint[@name='l_leg_knee_joint']/axis", "xyz", "0 -1 0", "l_leg_knee_link.*axis"),
        ("joint[@name='l_leg_knee_joint']/origin", "xyz", "0 nan 0", "3 finite numbers"),
        ("joint[@name='l_leg_knee_joint']/limit", "upper", "-1", "no range"),
        ("link/inertial/mass", "value", "0", "no mass"),
        ("link/inertial/inertia", "ixx", "9", "no solid body"),
    ],
)
def test_what_is_no_e1_is_refused(urdf, read, element, key, value, cause):
    urdf.find(element).set(key, value)
    with pytest.raises(FileError, match=rf"e1\.urdf: .*{cause}"):
        read()


def test_convert_files_the_urdfs_robot(urdf, read, command, tmp_path):
    from mocap2e1.mocap.synthetic import write_walk_bvh

    urdf.find("link/inertial/mass").set("value", "3.2")
    robot = read()
    write_walk_bvh(tmp_path / "walk.bvh", steps=3)
    words = (
        tmp_path / "walk.bvh",
        "-o",
        tmp_path / "library",
        "--urdf",
        tmp_path / "e1/urdf/e1.urdf",
    )
    assert command("convert", *words, "--no-refine").status == 0
    assert Library.open(tmp_path / "library").load("walk").robot == robot != e1()
