"""The one description of the E1, from which the MuJoCo and Pinocchio models are built."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
import numpy as np

from mocap2e1.robot.names import LINK_NAMES, other_side
from mocap2e1.units import Floats, Vec3

Limits = Literal["highest", "training"]

_ZERO = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Shape:
    """A primitive fixed to a link."""

    name: str
    kind: Literal["box", "sphere", "capsule", "cylinder"]
    size: tuple[float, ...]  # as in MuJoCo: half lengths; or radius, then half length along z
    position: Vec3
    rpy: Vec3 = _ZERO


@dataclass(frozen=True)
class VisualMesh:
    """A mesh file of the user's that shows a link in place of its hull."""

    file: str
    scale: Vec3 = (1.0, 1.0, 1.0)
    position: Vec3 = _ZERO
    rpy: Vec3 = _ZERO


@dataclass(frozen=True)
class MotorLimit:
    effort: float  # N m
    velocity: float  # rad/s


@dataclass(frozen=True)
class Joint:
    """A hinge and the position-controlled motor that drives it."""

    axis: Vec3
    range: tuple[float, float]
    default: float
    armature: float
    gains: tuple[float, float]  # kp, kd
    limit: MotorLimit  # the one in force
    training_limit: MotorLimit


@dataclass(frozen=True)
class Link:
    """A rigid body, placed in its parent's frame. Without a joint it is the base, or welded."""

    name: str
    mass: float
    com: Vec3
    inertia: tuple[float, float, float, float, float, float]  # xx, yy, zz, xy, xz, yz
    parent: str | None = None
    position: Vec3 = _ZERO
    rpy: Vec3 = _ZERO
    joint: Joint | None = None
    hull: tuple[Shape, ...] = ()
    meshes: tuple[VisualMesh, ...] = ()


@dataclass(frozen=True)
class Camera:
    """The depth camera, fixed to the base."""

    position: Vec3
    pitch_down: float
    fov: tuple[float, float]  # horizontal, vertical
    range: tuple[float, float]


@dataclass(frozen=True)
class Robot:
    """An E1. Links are in the order of `LINK_NAMES`, and arrays in that of `JOINT_NAMES`."""

    links: tuple[Link, ...]
    camera: Camera
    friction: float = 1.0  # sliding, against the terrain and itself

    @property
    def joints(self) -> list[Joint]:
        return [link.joint for link in self.links if link.joint]

    @property
    def mass(self) -> float:
        return sum(link.mass for link in self.links)

    @property
    def ranges(self) -> Floats:
        """(23, 2) lowest and highest angles."""
        return np.array([joint.range for joint in self.joints])

    @property
    def default_angles(self) -> Floats:
        return np.array([joint.default for joint in self.joints])

    @property
    def gains(self) -> Floats:
        """(23, 2) kp and kd."""
        return np.array([joint.gains for joint in self.joints])

    @property
    def effort(self) -> Floats:
        return np.array([joint.limit.effort for joint in self.joints])

    @property
    def velocity(self) -> Floats:
        return np.array([joint.limit.velocity for joint in self.joints])

    def with_training_limits(self) -> "Robot":
        """Return this robot held to the vendor's more cautious torque and speed figures."""
        links = (
            replace(link, joint=link.joint and replace(link.joint, limit=link.joint.training_limit))
            for link in self.links
        )
        return replace(self, links=tuple(links))


@cache
def e1(limits: Limits = "highest") -> Robot:
    """Return the built-in E1."""
    half = msgspec.toml.decode(files("mocap2e1.robot").joinpath("e1.toml").read_bytes(), type=Robot)
    right = [_mirrored(link) for link in half.links if link.name.startswith("l_")]
    links = {link.name: link for link in (*half.links, *right)}
    robot = replace(half, links=tuple(links[name] for name in LINK_NAMES))
    return robot.with_training_limits() if limits == "training" else robot


def rpy_to_quat(rpy: Vec3) -> Floats:
    """Return the wxyz quaternion of turns about the fixed x, y and z axes."""
    (cr, cp, cy), (sr, sp, sy) = np.cos(np.divide(rpy, 2)), np.sin(np.divide(rpy, 2))
    return np.array(
        [
            cr * cp * cy + sr * sp * sy,
            sr * cp * cy - cr * sp * sy,
            cr * sp * cy + sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
        ]
    )


def _mirrored(link: Link) -> Link:
    def point(v: Vec3) -> Vec3:
        return v[0], 0.0 - v[1], v[2]

    def turn(v: Vec3) -> Vec3:
        return 0.0 - v[0], v[1], 0.0 - v[2]

    joint = link.joint
    if joint and not joint.axis[1]:  # roll and yaw keep their axis, so their angles change sign
        joint = replace(joint, range=(-joint.range[1], -joint.range[0]), default=0 - joint.default)
    xx, yy, zz, xy, xz, yz = link.inertia
    return Link(
        name=other_side(link.name),
        mass=link.mass,
        com=point(link.com),
        inertia=(xx, yy, zz, -xy, xz, -yz),
        parent=link.parent and other_side(link.parent),
        position=point(link.position),
        rpy=turn(link.rpy),
        joint=joint,
        hull=tuple(
            replace(s, name=other_side(s.name), position=point(s.position), rpy=turn(s.rpy))
            for s in link.hull
        ),
    )
