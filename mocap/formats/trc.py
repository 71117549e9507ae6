"""Motion Analysis TRC, which OpenSim, OpenCap and Pose2Sim write too."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.formats.text import UNITS, Line, numbers, read_lines, read_table
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.take import Markers, Take

_LONGEST_HEADER = 30  # lines


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    lines = ((n, line.replace('"', "")) for n, line in read_lines(path) if line.strip('\t ,;"\n'))
    fields, names, separator = _read_header(lines)
    limits.check_bones(len(names))
    rate, frames = (
        numbers([fields.get(k.lower(), "")], 1, k)[0] for k in ("DataRate", "NumFrames")
    )
    width = 2 + 3 * len(names)
    # Cortex writes unlabelled markers after those that it counts and names.
    kept = width if separator == "\t" and fields.get("nummarkers") == str(len(names)) else None
    data = dropwhile(lambda line: line[1].lstrip("\t ,;").lower().startswith("x"), lines)
    rows = ((number, _spelled_out(row, separator, width, kept)) for number, row in data)
    table = read_table(rows, width, max(int(frames), 0), decisions)
    if options.fps is None and len(table) > 1 and rate > 0:
        span, stated = float(table[-1, 1] - table[0, 1]), (len(table) - 1) / rate
        if span > 0 and abs(span - stated) > 0.02 * stated + 0.01:
            raise ClipError(
                f"its header says {rate:g} fps, but its times say {(len(table) - 1) / span:.4g}",
                "Say which is right with --fps",
            )
    markers = Markers(names, table[:, 2:].reshape(len(table), len(names), 3))
    return Take(markers, fps=rate or None, unit=UNITS.get(fields.get("units", "").lower()))


def _read_header(lines: Iterator[Line]) -> tuple[dict[str, str], list[str], str | None]:
    """Return the header's fields, the markers' names, and what separates cells."""
    above: list[str] = []
    for _, line in islice(lines, _LONGEST_HEADER):
        match = re.match(r"\s*frame ?#? *([\t,;]?)\s*time", line, re.IGNORECASE)
        if match and len(above) >= 2:
            separator = match[1] or None
            keys, values = (
                text.lower().replace(match[1] or " ", " ").split() for text in above[-2:]
            )
            names = [
                name.strip() for name in line[match.end() :].split(separator)[bool(match[1]) :]
            ]
            return dict(zip(keys, values, strict=False)), list(filter(None, names)), separator
        above.append(line)
    raise ClipError("it has no 'Frame#' row under a header, so it is truncated or not a TRC file")


def _spelled_out(row: str, separator: str | None, width: int, kept: int | None) -> str:
    """Return a row with spaces between its cells, and "nan" in those that are blank or left off."""
    cells = row.strip(" \n").split(separator)[:kept]
    while cells and not cells[-1].strip():
        cells.pop()
    ending = "\n" if row.endswith("\n") else ""
    if separator and len(cells) % 3 == 2 and (ending or row.endswith(separator)):
        cells += [""] * (width - len(cells))
    return " ".join([cell.strip() or "nan" for cell in cells]) + ending
