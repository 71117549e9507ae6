"""Biovision BVH."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.formats.text import LONGEST_HEADER, Line, numbers, read_lines, read_table
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import from_euler, length
from mocap2e1.mocap.take import Frames, Placement, Rig, Take, spread
from mocap2e1.units import Floats

_USUAL_RATES = (15, 20, 24, 25, 30, 48, 50, 60, 72, 75, 90, 96, 100, 120, 150, 180, 200, 240, 360)


@dataclass
class _Bone:
    name: str
    parent: int
    offset: Floats | None = None
    moves: list[tuple[int, int]] = field(default_factory=list)  # axis and column
    turns: list[tuple[str, int]] = field(default_factory=list)  # in the order of its CHANNELS


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    lines = read_lines(path)
    bones, width = _read_hierarchy(lines)
    frames, fps = _read_timing(lines)
    rows = ((number, row.rstrip("\x1a\0")) for number, row in lines if row.strip("\x1a\0\n"))
    values = read_table(rows, width, frames, decisions)
    limits.check_numbers(values)
    rests = [_unmoved(bone, values[spread(len(values), 100)]) for bone in bones]

    def local(index: int, frames: Frames) -> Placement:
        bone, block, offset = bones[index], values[frames], rests[index]
        if bone.moves:
            offset = np.tile(offset, (len(block), 1))
            for axis, column in bone.moves:
                offset[:, axis] += block[:, column]
        angles = block[:, [column for _, column in bone.turns]].astype(float)
        return offset, from_euler("".join(axis for axis, _ in bone.turns), np.radians(angles))

    rig = Rig([bone.name for bone in bones], [bone.parent for bone in bones], len(values), local)
    return Take(rig, fps=fps)


def _statements(lines: Iterator[Line]) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the place, keyword and other words of each statement. A brace is one by itself."""
    for number, line in islice(lines, LONGEST_HEADER):
        if not line.endswith("\n"):  # the file ends here, perhaps in the middle of a word
            return
        for part in re.split("([{}])", line):
            if words := part.split():
                yield f"line {number}", words[0].upper().rstrip(":"), words[1:]


def _read_hierarchy(lines: Iterator[Line]) -> tuple[list[_Bone], int]:
    bones: list[_Bone] = []
    open_bones: list[int] = []
    width = 0
    for place, keyword, words in _statements(lines):
        if keyword == "MOTION" and bones and not words:
            if open_bones:
                raise ClipError(f"{place} starts the motion while a brace is still open")
            if not width:
                raise ClipError("none of its joints has CHANNELS")
            return bones, width
        if keyword == "ROOT" or (keyword in ("JOINT", "END") and bones):
            parent = open_bones[-1] if open_bones else -1
            name = f"{bones[parent].name} end" if keyword == "END" else " ".join(words)
            open_bones.append(len(bones))
            bones.append(_Bone(name.strip('"'), parent))
            limits.check_bones(len(bones), len(open_bones))
        elif keyword in ("OFFSET", "CHANNELS", "}") and bones and not open_bones:
            raise ClipError(f"{place} lies outside any joint")
        elif keyword == "OFFSET" and bones:
            bones[open_bones[-1]].offset = np.array(numbers(words, 3, place))
        elif keyword == "CHANNELS" and bones:
            width += _read_channels(bones[open_bones[-1]], words, width, place)
        elif keyword == "}" and bones and bones[open_bones.pop()].offset is None:
            raise ClipError(f"{place} closes a joint that has no OFFSET")
    if bones:
        raise ClipError("it is truncated: it ends before its MOTION section")
    raise ClipError("it is not a BVH file, since it has no ROOT joint")


def _read_channels(bone: _Bone, words: list[str], first_column: int, place: str) -> int:
    channels = [re.fullmatch("([xyz])(position|rotation|scale)", w.lower()) for w in words[1:]]
    if words[:1] != [str(len(channels))] or len(channels) > 9 or not all(channels):
        raise ClipError(f"{place} is not a count followed by that many channels, such as Xrotation")
    for column, channel in enumerate(filter(None, channels), first_column):
        if channel[2] == "position":
            bone.moves.append(("xyz".index(channel[1]), column))
        elif channel[2] == "rotation":
            bone.turns.append((channel[1], column))
    return len(channels)


def _read_timing(lines: Iterator[Line]) -> tuple[int, float | None]:
    text = " ".join(line[:200] for _, line in islice(lines, 2))
    pattern = r"\s*frames\s*:?\s*(\d+)\s+frame\s*time\s*:?\s*(\d*[.,]?\d+(e[-+]?\d{1,3})?)\.?\s*"
    if not (match := re.fullmatch(pattern, text, re.IGNORECASE)):
        raise ClipError(
            "it is truncated or damaged: 'Frames:' and 'Frame Time:' must follow MOTION"
        )
    return int(match[1]), _rate(Decimal(match[2].replace(",", ".")))


def _rate(frame_time: Decimal) -> float | None:
    """Return the rate that a rounded time stands for: 120 for 0.0083, not 120.48."""
    time = float(frame_time)
    if not 0 < time < limits.MAGNITUDE:
        return None
    last_digit = 10.0 ** int(frame_time.as_tuple().exponent)
    usual = min(_USUAL_RATES, key=lambda rate: abs(1 / rate - time))
    near = abs(1 / usual - time) < max(min(last_digit, 0.025 * time), 1e-6 * time)
    return usual if near else 1 / time


def _unmoved(bone: _Bone, sample: Floats) -> Floats:
    """Return what a bone's position channels add to.

    Most exporters write the whole position there. Some write what it differs from OFFSET by.
    """
    offset = np.zeros(3) if bone.offset is None else bone.offset.copy()
    axes, columns = [axis for axis, _ in bone.moves], [column for _, column in bone.moves]
    if length(sample[:, columns]).max(initial=0) >= 0.5 * length(offset[axes]):
        offset[axes] = 0
    return offset
