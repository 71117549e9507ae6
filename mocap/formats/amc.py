"""Acclaim AMC, the format of the CMU database."""

import math
from array import array
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, listed, shown
from mocap2e1.mocap.formats.asf import Skeleton, read_skeleton
from mocap2e1.mocap.formats.text import Line, numbers, read_lines
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import from_euler
from mocap2e1.mocap.take import Frames, Placement, Rig, Take
from mocap2e1.units import Floats

_LONGEST_HEADER = 100  # lines


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    skeleton = read_skeleton(_find_asf(path, options.skeleton, decisions))
    lines = read_lines(path)
    header, first = _read_header(lines)
    values, count = _read_frames(chain([first], lines), skeleton)
    to_radians = 1 if ":radians" in header else math.pi / 180
    names, segments = list(skeleton.segments), list(skeleton.segments.values())

    def local(bone: int, frames: Frames) -> Placement:
        segment, parent = segments[bone], skeleton.parents[bone]
        offset = segments[parent].span if bone else np.zeros(3)
        if names[bone] not in values:
            return offset, np.eye(3)
        block = values[names[bone]][frames].astype(float)
        columns = dict(zip(segment.channels, block.T, strict=True))
        for axis, direction in zip("xyz", np.eye(3), strict=True):
            if f"t{axis}" in columns:
                offset = offset + columns[f"t{axis}"][:, None] * direction
        turns = [index for index, name in enumerate(segment.channels) if name[0] == "r"][::-1]
        order = "".join(segment.channels[index][1] for index in turns)
        return offset, segment.axes @ from_euler(
            order, to_radians * block[:, turns]
        ) @ segment.axes.T

    rate = header.get(":samples-per-second")
    return Take(
        Rig(names, skeleton.parents, count, local),
        fps=numbers(rate, 1, "its rate")[0] if rate else None,
        unit=skeleton.unit,
        usual_fps=(120, "the CMU database's"),
    )


def _find_asf(path: Path, given: Path | None, decisions: Decisions) -> Path:
    """Return the skeleton that was given, the one whose name starts the clip's, or the only one."""
    if given and given.suffix.lower() == ".asf":
        if not given.is_file():
            raise ClipError(f"its skeleton {given} does not exist", "")
        decisions.note("asf", f"{given.name}, as given")
        return given
    beside = [
        p for p in sorted(path.parent.iterdir()) if p.suffix.lower() == ".asf" and p.is_file()
    ]
    stem = path.stem.lower()
    named = [
        asf
        for asf in beside
        if stem.startswith(asf.stem.lower()) and not stem[len(asf.stem) :][:1].isdigit()
    ]
    if named:
        asf = max(named, key=lambda asf: len(asf.stem))
        decisions.note("asf", f"{asf.name}, by its name")
        return asf
    if len(beside) == 1:
        decisions.assume(
            "asf", f"{beside[0].name}, the only one beside it; --skeleton gives another"
        )
        return beside[0]
    found = f"none of {listed((asf.name for asf in beside), 6)} is named like it"
    raise ClipError(
        f"it needs its ASF skeleton, and {found if beside else 'there is none beside it'}",
        "Give that file with --skeleton",
    )


def _read_header(lines: Iterator[Line]) -> tuple[dict[str, list[str]], Line]:
    """Return the words after each keyword, and the line that starts the first frame."""
    header: dict[str, list[str]] = {}
    for _, (number, line) in zip(range(_LONGEST_HEADER), lines, strict=False):
        keyword, *words = line.lower().split()
        if keyword.isdecimal() and not words:
            return header, (number, line)
        header[keyword] = words
    raise ClipError("it has no numbered frames, so it is truncated or not an AMC file")


def _read_frames(lines: Iterator[Line], skeleton: Skeleton) -> tuple[dict[str, Floats], int]:
    """Return the (T, channels) values of each bone that moves, and T."""
    widths = {name: len(s.channels) for name, s in skeleton.segments.items() if s.channels}
    columns = {name: array("f") for name in widths}
    count, expected, found = 0, set[str](), set[str]()
    for number, line in lines:
        name, *words = line.lower().split()
        if widths.get(name) == len(words) and name not in found:
            found.add(name)
            try:
                columns[name].fromlist([*map(float, words)])
            except ValueError:
                columns[name].fromlist(numbers(words, len(words), f"line {number}"))
        elif name.isdecimal() and not words:
            if count > 1 and found != expected:
                odd = listed(sorted(found ^ expected), 4)
                raise ClipError(f"the frame before line {number} differs from the first in {odd}")
            count, expected, found = count + 1, found, set()
            limits.check_frames(count, len(widths) * 3)
        elif not line.endswith("\n"):
            raise ClipError(f"it is truncated in the middle of line {number}")
        elif words or name not in skeleton.segments or name in widths:
            raise _misfit(number, name, words, widths)
    if "root" not in found or (count > 1 and found != expected):
        raise ClipError(f"it is truncated: the last of its {count} frames lacks some bones")
    values = {name: np.frombuffer(columns[name], np.float32).reshape(count, -1) for name in found}
    for name in sorted(values):
        limits.check_numbers(values[name], shown(name))
    return values, count


def _misfit(number: int, name: str, words: list[str], widths: dict[str, int]) -> ClipError:
    if widths.get(name) == len(words):
        return ClipError(f"line {number} gives {shown(name)} a second time in one frame")
    takes = f"gives it {widths[name]}" if name in widths else "has no such moving bone"
    return ClipError(
        f"line {number} has {len(words)} values for '{shown(name)}', but the skeleton {takes}",
        "Give the ASF file of this recording with --skeleton, or export the clip again",
    )
