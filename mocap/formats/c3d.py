"""C3D, through ezc3d."""

from pathlib import Path

import ezc3d
import numpy as np

from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.mocap.formats.text import UNITS
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.take import Markers, Take

_BLOCK = 512  # bytes
_MAGIC, _MIPS = 0x50, 86


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    _check_length(path)
    try:
        file = ezc3d.c3d(str(path))
        point = {key: field.get("value") for key, field in file["parameters"]["POINT"].items()}
        positions = file["data"]["points"][:3].T.astype(np.float32)
    except (OSError, RuntimeError, ValueError, IndexError, KeyError, TypeError) as error:
        raise ClipError(f"it is damaged ({shown(error, 120)})") from None
    names = [str(name).strip() for key in ("LABELS", "LABELS2") for name in point.get(key, [])]
    names = names[: positions.shape[1]]
    if not names:
        raise ClipError("it holds no labelled markers", "Label them, and export the clip again")
    unit = UNITS.get(str(next(iter(point.get("UNITS", [])), "")).strip().lower())
    rate = round(float(file["header"]["points"]["frame_rate"]), 3)
    return Take(Markers(names, positions[:, : len(names)]), fps=rate or None, unit=unit)


def _check_length(path: Path) -> None:
    """Refuse a file that is shorter than its header says, which ezc3d would read in part."""
    with path.open("rb") as file:
        header = file.read(_BLOCK)
        if len(header) < _BLOCK or header[1] != _MAGIC or not header[0]:
            raise ClipError("it has no C3D header, so it is truncated or not a C3D file")
        file.seek((header[0] - 1) * _BLOCK + 3)
        processor = file.read(1)
    words = np.frombuffer(header, ">u2" if processor == bytes([_MIPS]) else "<u2").tolist()
    points, analogs, first, last, _, *scale, data_block = words[1:9]
    # A negative scale marks floats. Intel stores its sign in the second word, the others first.
    size = 4 if scale[processor == b"T"] & 0x8000 else 2
    frame, frames = (4 * points + analogs) * size, last - first + 1
    room = path.stat().st_size - (data_block - 1) * _BLOCK
    if room < frame * frames:
        cause = f"its header promises {frames} frames, but it has {max(room, 0) // max(frame, 1)}"
        raise ClipError(f"it is truncated: {cause}")
