"""The csv formats: a row per frame of base position, xyzw quaternion and joint angles."""

import csv
import io
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.exchange.layout import WAIST_ROLL, has_waist_roll, mujoco_layout
from mocap2e1.exchange.poses import WXYZ, Poses
from mocap2e1.exchange.track import XYZW, Track
from mocap2e1.mirror import JOINTS
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.units import Floats

_Row = tuple[int, list[str]]
"""A line's number and its cells."""

_ARMS = ["_arm_" in name for name in JOINT_NAMES]


def write_csv(track: Track, waist_roll: bool) -> bytes:
    angles = mujoco_layout(waist_roll).columns(track.qpos[:, 7:])
    table = np.hstack([track.qpos[:, :3], track.qpos[:, 3:7][:, XYZW], angles])
    buffer = io.BytesIO()
    np.savetxt(buffer, table, fmt="%.8f", delimiter=",")
    return buffer.getvalue()


def read_csv(path: Path) -> Poses:
    """Read a table. Lines above it are skipped; a header that names joints gives their order."""
    rows = _rows(path)
    first = next((i for i, (_, cells) in enumerate(rows) if _is_frame(cells)), None)
    if first is None:
        raise FileError(path, "it holds no row of numbers for a base and joints")
    width = len(rows[first][1])
    waist_roll = has_waist_roll(path, width - 7)
    table = np.array([_numbers(path, row, width) for row in rows[first:]])
    header = tuple(cell.lower() for cell in rows[first - 1][1][7:]) if first else ()
    named = len(header) == width - 7 and any(name.endswith("_joint") for name in header)
    if not (waist_roll or named) and _has_lost_a_column(table[:, 7:]):
        cause = "its 23 joints fit the layout with waist roll, less the last column"
        raise FileError(path, cause, "Export it again with every column filled")
    joints = header if named else mujoco_layout(waist_roll).joints
    format = "noetix-csv" if waist_roll else "mjlab-csv"
    return Poses(format, None, table[:, :3], table[:, 3:7][:, WXYZ], joints, table[:, 7:])


def _has_lost_a_column(angles: Floats) -> bool:
    """Tell whether angles look like the robot's only once a waist roll is taken out."""
    waist_roll = mujoco_layout(True).joints.index(WAIST_ROLL)
    shifted = np.delete(np.pad(angles, [(0, 0), (0, 1)]), waist_roll, axis=1)
    return _oddness(angles) > 0.05 + 2.5 * _oddness(shifted)


def _oddness(angles: Floats) -> float:
    """Return how far the arms lie out of their ranges, and how unlike each other they are."""
    mean = angles.mean(axis=0, keepdims=True)
    outside, uneven = np.abs(angles - angles.clip(*e1().ranges.T)), np.abs(mean - JOINTS(mean))
    return float((outside + 0.1 * uneven)[:, _ARMS].sum(axis=1).mean())


def _rows(path: Path) -> list[_Row]:
    text = path.read_text("utf-8-sig", "replace")
    ending = text.rstrip()[-2000:]
    delimiter = next((mark for mark in ";\t," if ending.count(mark) > 7), " ")
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for line in reader:
            cells = [cell.strip().replace(",", ".") for cell in line]  # a decimal comma
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise FileError(path, f"line {reader.line_num} is not a table's ({error})") from error
    return rows


def _is_frame(cells: list[str]) -> bool:
    """Tell a frame, even a damaged one, from a title or a header, even one that counts columns."""
    numeric = sum(cell.lstrip("+-.")[:1].isdigit() or cell.lower() == "nan" for cell in cells)
    return numeric > 7 and cells != list(map(str, range(len(cells))))


def _numbers(path: Path, row: _Row, width: int) -> list[float]:
    line, cells = row
    if len(cells) != width:
        raise FileError(path, f"line {line} has {len(cells)} values, where the first has {width}")
    try:
        numbers = list(map(float, cells))
    except ValueError as error:
        raise FileError(path, f"line {line} holds more than numbers ({error})") from None
    if not np.isfinite(numbers).all():
        raise FileError(path, f"line {line} holds NaN or infinite values")
    return numbers
