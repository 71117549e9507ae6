"""C3D, through ezc3d."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ezc3d
import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.mocap.formats.text import UNITS
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.take import Markers, Take

_BLOCK = 512  # bytes
_MAGIC, _INTEL, _MIPS = 0x50, b"T", b"V"
_UNCOUNTED = 0xFFFF  # the last frame's number in a file with more than its header can count
_PIECE = 16_000_000  # bytes of frames that ezc3d is given at once: it needs 14 times as many


@dataclass(frozen=True)
class _Layout:
    start: int  # of the frames, in bytes
    frame_size: int
    frames: int
    order: str  # of bytes, as `struct` writes it


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    blocks = []
    for piece, frames in _pieces(path, _read_layout(path)):
        file = _parse(piece)
        blocks.append(file["data"]["points"][:3, :, :frames].T.astype(np.float32))
    positions = np.concatenate(blocks)
    point = {key: field.get("value") for key, field in file["parameters"]["POINT"].items()}
    names = [str(name).strip() for key in ("LABELS", "LABELS2") for name in point.get(key, [])]
    names = names[: positions.shape[1]]
    if not names:
        raise ClipError("it holds no labelled markers", "Label them, and export the clip again")
    unit = UNITS.get(str(next(iter(point.get("UNITS", [])), "")).strip().lower())
    rate = round(float(file["header"]["points"]["frame_rate"]), 3)
    return Take(Markers(names, positions[:, : len(names)]), fps=rate or None, unit=unit)


def _parse(path: Path) -> Any:
    try:
        return ezc3d.c3d(str(path))
    except (OSError, RuntimeError, ValueError, IndexError, KeyError, TypeError) as error:
        raise ClipError(f"it is damaged ({shown(error, 120)})") from None


def _read_layout(path: Path) -> _Layout:
    """Find the frames. A file that is too short is refused, since ezc3d would read it in part."""
    with path.open("rb") as file:
        header = file.read(_BLOCK)
        if len(header) < _BLOCK or header[1] != _MAGIC or not header[0]:
            raise ClipError("it has no C3D header, so it is truncated or not a C3D file")
        file.seek((header[0] - 1) * _BLOCK + 3)
        processor = file.read(1)
    order = ">" if processor == _MIPS else "<"
    points, analogs, first, last, _, *scale, data_block = struct.unpack_from(
        f"{order}8H", header, 2
    )
    if not points or last < first or data_block < 2:
        raise ClipError("its header shows no frames of markers")
    # A negative scale marks floats. Intel stores its sign in the second word, the others first.
    size = (4 * points + analogs) * (4 if scale[processor == _INTEL] & 0x8000 else 2)
    start, frames = (data_block - 1) * _BLOCK, last - first + 1
    room = max(path.stat().st_size - start, 0) // size
    if room < frames:
        raise ClipError(f"it is truncated: its header promises {frames} frames, but it has {room}")
    frames = room if last == _UNCOUNTED else frames
    limits.check_frames(frames, 3 * points)
    return _Layout(start, size, frames, order)


def _pieces(path: Path, layout: _Layout) -> Iterator[tuple[Path, int]]:
    """Yield files that each hold the header and the next frames, with how many those are."""
    step = min(_PIECE // layout.frame_size, _UNCOUNTED // 2)
    if layout.frames <= step:
        yield path, layout.frames
        return
    with path.open("rb") as file, TemporaryDirectory() as folder:
        # With the parameter FRAMES out of the way, the header's count is the only one.
        head = bytearray(file.read(layout.start).replace(b"FRAMES", b"UNUSED"))
        piece = Path(folder, "piece.c3d")
        for first in range(0, layout.frames, step):
            frames = min(step, layout.frames - first)
            struct.pack_into(f"{layout.order}2H", head, 6, 1, frames)
            piece.write_bytes(head + file.read(frames * layout.frame_size))
            yield piece, frames
