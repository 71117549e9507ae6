"""Acclaim ASF, the skeleton that an AMC file moves."""

import math
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.mocap.formats.text import LONGEST_HEADER, numbers, read_lines
from mocap2e1.mocap.rotations import from_euler
from mocap2e1.units import Floats

_INCH = 0.0254
_Rows = list[list[str]]


@dataclass(frozen=True, eq=False)
class Segment:
    """A bone. In the rest pose every bone has the world's axes."""

    span: Floats  # (3,), from its start to its children's
    axes: Floats  # (3, 3), about which it turns
    channels: list[str]  # such as "rx", in the order that they apply


@dataclass(frozen=True, eq=False)
class Skeleton:
    segments: dict[str, Segment]  # the root first, and a parent before its children
    parents: list[int]
    unit: float  # m


def read_skeleton(path: Path) -> Skeleton:
    try:
        return _read(path)
    except ClipError as error:
        raise ClipError(f"in its skeleton {path.name}, {error.cause}", error.remedy) from None


def _read(path: Path) -> Skeleton:
    sections: dict[str, _Rows] = {}
    rows: _Rows = []
    for _, line in islice(read_lines(path), LONGEST_HEADER):
        words = line.partition("#")[0].lower().split()
        if words[0].startswith(":"):
            rows = sections.setdefault(words[0], [])
        else:
            rows.append(words)
    for section in (":root", ":bonedata", ":hierarchy"):
        if section not in sections:
            raise ClipError(f"there is no {section} section, so it is truncated or not an ASF file")
    units, root = _fields(sections.get(":units", [])), _fields(sections[":root"])
    to_radians = 1 if units.get("angle") == ["rad"] else math.pi / 180
    (per_inch,) = numbers(units.get("length", ["1"]), 1, "the unit of length")
    turn = [*root.get("orientation", "000"), *root.get("axis", ["xyz"])]
    axes = _axes(turn, to_radians, "the root")
    segments = {"root": Segment(np.zeros(3), axes, _channels(root.get("order", []), "the root"))}
    block: _Rows = []
    for words in sections[":bonedata"]:
        block = [] if words == ["begin"] else [*block[-30:], words]
        if words == ["end"]:
            segments |= _segment(_fields(block), to_radians)
            limits.check_bones(len(segments))
    parents = _parents(sections[":hierarchy"], segments)
    index = {name: place for place, name in enumerate(parents)} | {"": -1}
    return Skeleton(
        {name: segments[name] for name in parents},
        [index[parent] for parent in parents.values()],
        _INCH / per_inch if per_inch > 1e-9 else _INCH,
    )


def _fields(rows: _Rows) -> dict[str, list[str]]:
    return {key: values for key, *values in rows}


def _segment(fields: dict[str, list[str]], to_radians: float) -> dict[str, Segment]:
    name = " ".join(fields.get("name", []))
    place = f"bone {shown(name)}"
    if name in ("", "root"):
        raise ClipError("a bone has no name of its own")
    direction = numbers(fields.get("direction", []), 3, f"the direction of {place}")
    (size,) = numbers(fields.get("length", []), 1, f"the length of {place}")
    axes = _axes(fields.get("axis", []), to_radians, place)
    return {
        name: Segment(size * np.array(direction), axes, _channels(fields.get("dof", []), place))
    }


def _axes(words: list[str], to_radians: float, place: str) -> Floats:
    """Return the rotation of three angles about x, y and z, and the order that they apply in."""
    if len(words) != 4 or sorted(words[3]) != ["x", "y", "z"]:
        raise ClipError(f"the axis of {place} is not three angles and an order, such as XYZ")
    angles = dict(zip("xyz", numbers(words[:3], 3, f"the axis of {place}"), strict=True))
    order = words[3][::-1]
    return from_euler(order, to_radians * np.array([angles[axis] for axis in order]))


def _channels(words: list[str], place: str) -> list[str]:
    if len(words) > 7 or not all(re.fullmatch("[tr][xyz]|l", word) for word in words):
        raise ClipError(f"{place} has a degree of freedom other than tx, ty, tz, rx, ry, rz and l")
    return words


def _parents(rows: _Rows, segments: dict[str, Segment]) -> dict[str, str]:
    """Return each bone's parent, from the root down."""
    if ["end"] not in rows:
        raise ClipError("the hierarchy is truncated")
    children: dict[str, list[str]] = {}
    for parent, *names in rows:
        children.setdefault(parent, []).extend(names)
    parents, queue = {"root": ""}, [("root", 1)]
    for parent, depth in queue:
        limits.check_bones(len(parents), depth)
        for name in children.get(parent, []):
            if name in parents or name not in segments:
                raise ClipError(
                    f"the hierarchy names {shown(name)} twice, or no bone has that name"
                )
            parents[name] = parent
            queue.append((name, depth + 1))
    return parents
