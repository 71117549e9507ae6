"""What the text formats share: numbered lines, and tables of numbers."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.units import Floats

Line = tuple[int, str]
"""A line's number and its text."""

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
LONGEST_HEADER = 20 * limits.BONES  # lines
_LONGEST_LINE = 1_000_000
_BLOCK = 1024  # rows that are parsed at once


def read_lines(path: Path) -> Iterator[Line]:
    """Yield the lines that are neither blank nor comments."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            if number == 1 and "\0" in line:
                raise ClipError("it is not UTF-8 text", "Save it as UTF-8")
            if len(line) == _LONGEST_LINE:
                raise ClipError(f"line {number} is over the limit of {_LONGEST_LINE:,} characters")
            if not line.isspace() and not line.lstrip().startswith(("#", "//")):
                yield number, line


def numbers(words: Sequence[str], count: int, place: str) -> list[float]:
    """Return exactly `count` finite numbers. A comma may stand for the decimal point."""
    if len(words) != count:
        raise ClipError(f"{place} has {len(words)} values where {count} belong")
    values = [_number(word, place) for word in words]
    if not all(abs(value) < limits.MAGNITUDE for value in values):
        raise ClipError(f"{place} holds NaN or infinite values")
    return values


def read_table(rows: Iterable[Line], width: int, frames: int, decisions: Decisions) -> Floats:
    """Return the (T, width) numbers of a table, given its header's count of frames."""
    limits.check_frames(frames, width)
    rows, table, count = iter(rows), np.empty((frames, width), np.float32), 0
    while block := list(islice(rows, _BLOCK)):
        if count + len(block) > len(table):
            limits.check_frames(count + len(block), width)
            table = np.concatenate([table[:count], np.empty((count + _BLOCK, width), np.float32)])
        table[count : count + len(block)] = _parse(block, width)
        count += len(block)
    if count < frames - 1:  # some exporters count one too many
        raise ClipError(f"it is truncated: its header promises {frames} frames, but it has {count}")
    if count != frames:
        decisions.assume("frames", f"all {count} are read, though the header counts {frames}")
    return table[:count]


def _parse(block: list[Line], width: int) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        try:
            table = np.loadtxt([row for _, row in block], np.float32, comments=None, ndmin=2)
        except ValueError:
            table = np.empty(0, np.float32)
    if table.shape == (len(block), width):
        return table
    return np.array([_parse_row(number, row, width) for number, row in block], np.float32)


def _parse_row(number: int, row: str, width: int) -> list[float]:
    words = row.split()
    if len(words) < width and not row.endswith("\n"):
        raise ClipError(f"it is truncated: line {number} ends after {len(words)} of {width} values")
    if len(words) != width:
        raise ClipError(f"line {number} has {len(words)} values where {width} belong")
    return [_number(word, f"line {number}") for word in words]


def _number(word: str, place: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        if "#" in word or "nan" in word.lower():  # as Windows prints it: -1.#IND, -nan(ind)
            return math.nan
        raise ClipError(f"{place} holds '{shown(word, 20)}' where a number belongs") from None
