"""NumPy archives, which most of the formats are."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.units import Floats

MAX_BYTES = 1_000_000_000
"""The most that a file may hold, once unpacked: over an hour of the widest format."""


def npz_bytes(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def read_npz(path: Path) -> dict[str, Any]:
    try:
        with ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > MAX_BYTES:
                raise FileError(path, f"it unpacks to more than {MAX_BYTES // 10**6} MB")
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return {key: np.asarray(array) for key, array in archive.items()}
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror or error}") from error
    except FileError:
        raise
    except Exception as error:  # a damaged archive raises whatever it trips
        raise FileError(path, f"this is not a whole .npz archive of arrays ({error})") from error


def numbers(path: Path, arrays: Mapping[str, Any], key: str, *shape: int | None) -> Floats:
    """Return one of a file's arrays, checked to be finite and of this shape (None: any length)."""
    if key not in arrays:
        raise FileError(path, f"it has no {key!r}")
    try:
        array = np.asarray(arrays[key], np.float64)
    except (TypeError, ValueError) as error:
        raise FileError(path, f"{key!r} is not an array of numbers") from error
    fits = (size in (None, found) for size, found in zip(shape, array.shape, strict=False))
    if array.ndim != len(shape) or not all(fits) or not array.size:
        wanted = ", ".join(str(size or "any") for size in shape)
        raise FileError(path, f"{key!r} has the shape {array.shape}, where ({wanted}) is needed")
    if not np.isfinite(array).all():
        raise FileError(path, f"{key!r} holds NaN or infinite values")
    return array


def rate(path: Path, arrays: Mapping[str, Any]) -> float | None:
    """Return the file's `fps`, be it a number or an array of one. None if it has none."""
    if arrays.get("fps") is None:
        return None
    return float(numbers(path, {"fps": np.ravel(arrays["fps"])}, "fps", 1)[0])
