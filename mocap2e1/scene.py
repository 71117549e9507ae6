"""The E1 on a terrain, as a self-contained MuJoCo scene."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import mujoco
import numpy as np

from mocap2e1.robot.description import Link, Robot, rpy_to_quat
from mocap2e1.robot.names import JOINT_NAMES
from mocap2e1.robot.standing import standing_pose
from mocap2e1.terrain import Terrain

TIMESTEP = 0.005
"""The physics step at which rollouts are recorded and checked."""

TERRAIN_GROUP, HULL_GROUP = 0, 1
"""MuJoCo geom groups."""

_SHELL, _DARK = (0.88, 0.89, 0.91, 1), (0.17, 0.19, 0.23, 1)
_DARK_SHAPES = ("motor", "pelvis", "waist", "kneecap", "foot", "shoulder", "elbow", "hand")


def scene_model(robot: Robot, terrain: Terrain) -> mujoco.MjModel:
    """Compile `scene_xml`. Body i + 1 is link i, and the terrain's geoms come first."""
    return mujoco.MjModel.from_xml_string(scene_xml(robot, terrain))


def scene_xml(robot: Robot, terrain: Terrain) -> str:
    """Return MJCF with the robot, its position actuators, and the terrain in the world body."""
    root = Element("mujoco", model="e1")
    _add(root, "compiler", angle="radian")
    _add_options(root, terrain)
    _add(_add(root, "default"), "geom", condim=3, friction=(robot.friction, 0, 0))
    assets, world = _add(root, "asset"), _add(root, "worldbody")
    _add(world, "light", directional="true", pos=(0, 0, 4), dir=(0.3, 0.2, -1))
    _add_terrain(world, assets, terrain)
    _add_robot(world, _add(root, "actuator"), robot)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _add_options(root: Element, terrain: Terrain) -> None:
    """A frame must follow from the one before alone, and not from its last digits.

    So the solver starts cold, and the search for more contacts, which flips on a cylinder, is on
    only where a foot needs it to stand flat: on a mesh.
    """
    options = _add(root, "option", timestep=TIMESTEP, integrator="implicitfast")
    only_boxes = all(solid.box for solid in terrain.solids)
    _add(options, "flag", warmstart="disable", multiccd="disable" if only_boxes else "enable")


def _add_terrain(world: Element, assets: Element, terrain: Terrain) -> None:
    _add(world, "geom", name="floor", type="plane", size=(0, 0, 1), rgba=(0.6, 0.62, 0.66, 1))
    for index, solid in enumerate(terrain.solids):
        name, rgba = f"solid_{index}", (0.85, 0.66, 0.42, 1)
        if box := solid.box:
            pose = {"pos": box.center, "xyaxes": box.axes.T[:2]}
            _add(world, "geom", name=name, type="box", size=box.half_size, rgba=rgba, **pose)
        else:
            _add(assets, "mesh", name=name, vertex=solid.vertices, face=solid.triangles)
            _add(world, "geom", name=name, type="mesh", mesh=name, rgba=rgba)


def _add_robot(world: Element, actuators: Element, robot: Robot) -> None:
    bodies: dict[str | None, Element] = {None: world}
    joint_names = iter(JOINT_NAMES)
    for link in robot.links:
        position = link.position if link.parent else standing_pose(robot)[:3]
        body = bodies[link.name] = _add(
            bodies[link.parent], "body", name=link.name, pos=position, quat=rpy_to_quat(link.rpy)
        )
        _add(body, "inertial", pos=link.com, mass=link.mass, fullinertia=link.inertia)
        if not link.parent:
            _add(body, "freejoint", name="base")
            _add_camera(body, robot)
        if joint := link.joint:
            name, (kp, kd), effort = next(joint_names), joint.gains, joint.limit.effort
            _add(
                body,
                "joint",
                name=name,
                axis=joint.axis,
                range=joint.range,
                armature=joint.armature,
            )
            _add(
                actuators,
                "position",
                name=name,
                joint=name,
                kp=kp,
                kv=kd,
                forcerange=(-effort, effort),
            )
        _add_hull(body, link)


def _add_hull(body: Element, link: Link) -> None:
    for shape in link.hull:
        _add(
            body,
            "geom",
            name=shape.name,
            type=shape.kind,
            size=shape.size,
            pos=shape.position,
            quat=rpy_to_quat(shape.rpy),
            group=HULL_GROUP,
            rgba=_DARK if shape.name.endswith(_DARK_SHAPES) else _SHELL,
        )


def _add_camera(base: Element, robot: Robot) -> None:
    camera = robot.camera
    right, up = (0, -1, 0), (np.sin(camera.pitch_down), 0, np.cos(camera.pitch_down))
    fovy = np.degrees(camera.fov[1])
    _add(base, "camera", name="depth", pos=camera.position, xyaxes=(right, up), fovy=fovy)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    def text(value: object) -> str:
        if isinstance(value, str):
            return value
        return " ".join(f"{number:.9g}" for number in np.array(value).ravel().tolist())

    return SubElement(parent, tag, {key: text(value) for key, value in attributes.items()})
