"""The E1 from the vendor's URDF, for users who own it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from mocap2e1.errors import FileError
from mocap2e1.robot.description import Joint, Limits, Link, MotorLimit, Robot, Shape, VisualMesh, e1
from mocap2e1.robot.names import FEET, LINK_NAMES
from mocap2e1.units import Floats, Vec3

MAX_BYTES = 10_000_000

_SAME_SHAPE = 0.02  # m between the centres of one of their shapes and the one of ours that it is
_REMEDY = "Use the vendor's 23- or 24-joint URDF of the E1"

_Part = tuple[Element, RigidTransform]
"""A `<link>`, and its place in the link of ours that it is, or is fixed to."""


class _Fault(ValueError):
    """The URDF is not an E1's. `read_urdf` adds the file's name."""


def read_urdf(path: Path | str, limits: Limits = "highest") -> Robot:
    """Return the E1 with a URDF's frames, inertias, ranges, collision primitives and meshes.

    Waist roll is welded at zero, and further fixed links, such as a payload, join their parent.
    The built-in robot supplies what a URDF lacks: gains, armature, the camera, and the rest of the
    hull. Each torque and speed limit is the lower of the URDF's and the built-in one.

    Raises:
        FileError: The file is no URDF of an E1, or a mesh that it names is missing.
    """
    path, ours = Path(path), e1(limits)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise _Fault(f"it is larger than {MAX_BYTES // 10**6} MB")
        urdf = _Urdf.parse(path)
        return replace(ours, links=tuple(urdf.link(link) for link in ours.links))
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error
    except ElementTree.ParseError as error:
        raise FileError(path, f"this is not well-formed XML ({error})") from error
    except _Fault as error:
        raise FileError(path, str(error), _REMEDY) from error


@dataclass(frozen=True)
class _Urdf:
    path: Path
    links: dict[str, Element]
    joints: dict[str, Element]  # by the name of the child link

    @classmethod
    def parse(cls, path: Path) -> "_Urdf":
        root = ElementTree.parse(path).getroot()
        links = {link.get("name", ""): link for link in root.findall("link")}
        if missing := [name for name in LINK_NAMES if name not in links]:
            raise _Fault(f"it lacks {len(missing)} of the E1's links, first of all {missing[0]}")
        return cls(path, links, {_end(joint, "child"): joint for joint in root.findall("joint")})

    def link(self, ours: Link) -> Link:
        try:
            parts = list(self._parts(ours.name))
            mass, com, inertia = _inertial(parts)
            hull, meshes = _hull(ours, parts), tuple(self._meshes(parts))
            link = replace(ours, mass=mass, com=com, inertia=inertia, hull=hull, meshes=meshes)
            return self._jointed(link) if ours.parent else link
        except _Fault as error:
            raise _Fault(f"at {ours.name}, {error}") from error

    def _parts(self, name: str) -> Iterator[_Part]:
        queue = [(name, RigidTransform.identity())]
        for parent, place in queue:
            yield self.links[parent], place
            for child, joint in self.joints.items():
                if (
                    child in self.links
                    and child not in LINK_NAMES
                    and _end(joint, "parent") == parent
                ):
                    if joint.get("type") != "fixed":
                        raise _Fault(f"{joint.get('name')} is a joint that the E1 does not have")
                    queue.append((child, place * _origin(joint)))

    def _jointed(self, link: Link) -> Link:
        joint = self.joints.get(link.name)
        if joint is None or _end(joint, "parent") != link.parent:
            raise _Fault(f"no joint leads from {link.parent}")
        position, rpy = _placement(_origin(joint))
        return replace(
            link, position=position, rpy=rpy, joint=link.joint and _hinge(link.joint, joint)
        )

    def _meshes(self, parts: list[_Part]) -> Iterator[VisualMesh]:
        for link, place in parts:
            for visual in link.findall("visual"):
                if (mesh := visual.find("geometry/mesh")) is not None:
                    file = self._find(mesh.get("filename", ""))
                    scale = _vector(mesh, "scale", "1 1 1")
                    yield VisualMesh(file, scale, *_placement(place * _origin(visual)))

    def _find(self, uri: str) -> str:
        """Return a mesh's absolute path. `package://NAME/` stands for a folder above the URDF."""
        folder = self.path.resolve().parent
        if uri.startswith("package://"):
            inner = uri.removeprefix("package://").partition("/")[2]
            candidates = [above / inner for above in (folder, *folder.parents)]
        else:
            candidates = [folder / uri.removeprefix("file://")]
        if found := next((file for file in candidates if file.is_file()), None):
            return str(found.resolve())
        raise FileError(
            self.path, f"its mesh {uri} is missing", "Keep the meshes where it expects them"
        )


def _hinge(ours: Joint, joint: Element) -> Joint:
    if joint.get("type") != "revolute":
        raise _Fault(f"the joint is {joint.get('type')}, not revolute")
    axis = np.array(_vector(joint.find("axis"), "xyz", "1 0 0"))
    if not axis @ ours.axis > 0.9 * np.linalg.norm(axis):
        raise _Fault(f"the joint's axis is {_tuple(axis)}, where the E1's is {ours.axis}")
    keys = ("lower", "upper", "effort", "velocity")
    lower, upper, effort, velocity = (_numbers(joint.find("limit"), key, 1)[0] for key in keys)
    if lower >= upper or min(effort, velocity) <= 0:
        raise _Fault("the joint's limits leave it no range, torque or speed")

    def capped(limit: MotorLimit) -> MotorLimit:
        return MotorLimit(min(limit.effort, effort), min(limit.velocity, velocity))

    return replace(
        ours,
        axis=_tuple(axis / np.linalg.norm(axis)),
        range=(lower, upper),
        default=min(max(ours.default, lower), upper),
        limit=capped(ours.limit),
        training_limit=capped(ours.training_limit),
    )


def _inertial(parts: list[_Part]) -> tuple[float, Vec3, Any]:
    """Return the parts' joint mass, its centre, and the inertia about that."""
    bodies: list[tuple[float, Floats, Floats]] = []
    for link, place in parts:
        if (inertial := link.find("inertial")) is not None:
            keys = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")
            tensor = np.reshape(
                [_numbers(inertial.find("inertia"), key, 1) for key in keys], (3, 3)
            )
            frame = place * _origin(inertial)
            axes = frame.rotation.as_matrix()
            (mass,) = _numbers(inertial.find("mass"), "value", 1)
            bodies.append((mass, frame.translation, axes @ tensor @ axes.T))
    total = sum(mass for mass, _, _ in bodies)
    if total <= 0:
        raise _Fault("the link has no mass")
    com = np.sum([mass * centre for mass, centre, _ in bodies], axis=0) / total
    inertia = np.zeros((3, 3))
    for mass, centre, tensor in bodies:
        arm = centre - com
        inertia += tensor + mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    small, middle, large = np.linalg.eigvalsh(inertia)
    if small <= 0 or small + middle < large:
        raise _Fault("no solid body has that inertia")
    return total, _tuple(com), _tuple(inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)])


def _hull(ours: Link, parts: list[_Part]) -> tuple[Shape, ...]:
    """Return our hull and their primitives. Where both have one at a spot, theirs stands."""
    hull, unclaimed = {shape.name: shape for shape in ours.hull}, list(ours.hull)
    for shape in _primitives(ours.name, parts):
        for twin in unclaimed:
            same_kind = shape.kind == twin.kind or (shape.kind, twin.kind) == (
                "cylinder",
                "capsule",
            )
            if same_kind and math.dist(shape.position, twin.position) < _SAME_SHAPE:
                hull[twin.name] = replace(shape, name=twin.name, kind=twin.kind)
                unclaimed.remove(twin)
                break
        else:
            if ours.name not in FEET:  # contacts rely on a sole being one box
                hull[shape.name] = shape
    return tuple(hull.values())


def _primitives(name: str, parts: list[_Part]) -> Iterator[Shape]:
    collisions = [(found, place) for link, place in parts for found in link.findall("collision")]
    for index, (collision, place) in enumerate(collisions):
        placement, label = _placement(place * _origin(collision)), f"{name}_{index}"
        if (box := collision.find("geometry/box")) is not None:
            yield Shape(
                label, "box", tuple(side / 2 for side in _sizes(box, "size", 3)), *placement
            )
        elif (sphere := collision.find("geometry/sphere")) is not None:
            yield Shape(label, "sphere", _sizes(sphere, "radius"), *placement)
        elif (tube := collision.find("geometry/cylinder")) is not None:
            size = (*_sizes(tube, "radius"), _sizes(tube, "length")[0] / 2)
            yield Shape(label, "cylinder", size, *placement)


def _end(joint: Element, which: str) -> str:
    end = joint.find(which)
    return "" if end is None else end.get("link", "")


def _origin(element: Element) -> RigidTransform:
    origin = element.find("origin")
    turn = Rotation.from_euler("xyz", _vector(origin, "rpy", "0 0 0"))
    return RigidTransform.from_components(_vector(origin, "xyz", "0 0 0"), turn)


def _placement(transform: RigidTransform) -> tuple[Vec3, Vec3]:
    rpy = transform.rotation.as_euler("xyz", suppress_warnings=True)
    return _tuple(transform.translation), _tuple(rpy)


def _sizes(element: Element, key: str, count: int = 1) -> tuple[float, ...]:
    if min(sizes := _numbers(element, key, count)) <= 0:
        raise _Fault(f"a {element.tag}'s {key} is not above 0")
    return sizes


def _vector(element: Element | None, key: str, default: str) -> Vec3:
    x, y, z = _numbers(element, key, 3, default)
    return x, y, z


def _numbers(element: Element | None, key: str, count: int, default: str = "") -> tuple[float, ...]:
    text = default if element is None else element.get(key, default)
    with suppress(ValueError):
        numbers = tuple(map(float, text.split()))
        if len(numbers) == count and all(map(math.isfinite, numbers)):
            return numbers
    raise _Fault(f"{key}={text!r} is not {count} finite number{'s' * (count > 1)}")


def _tuple(values: Floats) -> Any:
    return tuple(values.round(12).tolist())
