"""What other tools need beside a motion: the terrain as a mesh and as URDF, and the robot."""

from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from mocap2e1.exchange.formats import TERRAIN
from mocap2e1.robot import Robot
from mocap2e1.scene import scene_xml
from mocap2e1.terrain import Solid, Terrain


def terrain_files(name: str, terrain: Terrain) -> dict[str, bytes]:
    """Return the obstacles as one OBJ, and as a URDF with a convex shape for each solid.

    Simulators collide with a mesh's convex hull, so a solid that is no box gets a mesh of its own.
    """
    if not terrain.solids:
        return {}
    files = {f"{name}{TERRAIN}.obj": _obj(terrain)}
    root = Element("robot", name="terrain")
    link = SubElement(root, "link", name="terrain")
    inertial = SubElement(link, "inertial")
    SubElement(inertial, "mass", value="1000")
    SubElement(inertial, "inertia", ixx="100", iyy="100", izz="100", ixy="0", ixz="0", iyz="0")
    for index, solid in enumerate(terrain.solids):
        mesh = f"{name}{TERRAIN}/solid_{index}.obj"
        if not solid.box:
            files[mesh] = _obj(Terrain((solid,)))
        for purpose in ("visual", "collision"):
            _add_shape(SubElement(link, purpose), solid, mesh)
    return files | {f"{name}{TERRAIN}.urdf": _xml(root)}


def robot_mjcf(robot: Robot) -> bytes:
    """Return the robot alone, whose order of joints and bodies the MuJoCo-based formats follow."""
    root = fromstring(scene_xml(robot, Terrain()))
    for world in root.findall("worldbody"):
        world[:] = world.findall("body")
    return _xml(root)


def _add_shape(parent: Element, solid: Solid, mesh: str) -> None:
    if box := solid.box:
        rpy = Rotation.from_matrix(box.axes).as_euler("xyz", suppress_warnings=True)
        SubElement(parent, "origin", xyz=_text(box.center), rpy=_text(rpy))
        SubElement(SubElement(parent, "geometry"), "box", size=_text(2 * box.half_size))
    else:
        SubElement(SubElement(parent, "geometry"), "mesh", filename=mesh)


def _obj(terrain: Terrain) -> bytes:
    vertices, triangles = terrain.mesh()
    lines = [f"v {_text(vertex)}\n" for vertex in vertices]
    return "".join(lines + [f"f {a} {b} {c}\n" for a, b, c in triangles + 1]).encode()


def _xml(root: Element) -> bytes:
    indent(root)
    return tostring(root, encoding="utf-8") + b"\n"


def _text(values: ArrayLike) -> str:
    return " ".join(f"{value:.9g}" for value in np.ravel(values))
