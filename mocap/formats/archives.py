"""The named arrays in a NumPy, PyTorch or pickle file."""

import math
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from mocap2e1.mocap import limits
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.mocap.isolation import isolated
from mocap2e1.units import Floats
from mocap2e1.unpickle import Arrays, unpickle

_MOST_MEMBERS, _MOST_PICKLES = 1000, 8
_DAMAGE = (
    *(ValueError, TypeError, SyntaxError, EOFError, RuntimeError, OverflowError),
    *(tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)


def read_arrays(path: Path) -> Arrays:
    """Return a file's arrays. A lone array has the name ""."""
    size, suffix = path.stat().st_size, path.suffix.lower()
    limits.check_bytes(size)
    if suffix not in (".npy", ".npz"):
        return isolated(_unpickle, path.read_bytes(), size=size)
    try:
        with path.open("rb") as file:
            return _read_npz(file) if suffix == ".npz" else _unpacked("", _read_npy(file, size))
    except _DAMAGE as error:
        raise ClipError(f"it is truncated or not a NumPy file ({shown(error, 80)})") from None


def first_of(arrays: Arrays, keys: str) -> NDArray[Any] | None:
    """Return the array under the first of some space-separated names that is present."""
    return next((arrays[key] for key in keys.split() if key in arrays), None)


def as_numbers(array: NDArray[Any], what: str) -> Floats:
    """Return an array of finite real numbers."""
    if array.dtype.kind not in "fiu":
        raise ClipError(f"{what} holds {shown(array.dtype)} values, not real numbers")
    limits.check_numbers(np.atleast_1d(array), what)
    return array


def as_text(array: NDArray[Any] | None) -> list[str]:
    """Return the strings in an array, which may hold them as bytes."""
    items = [] if array is None else array.ravel()[: limits.BONES + 1].tolist()
    return [i.decode(errors="replace") if isinstance(i, bytes) else str(i) for i in items]


def _read_npz(file: IO[bytes]) -> Arrays:
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if len(members) > _MOST_MEMBERS:
            raise ClipError(f"it has more than the limit of {_MOST_MEMBERS:,} arrays", "")
        limits.check_bytes(sum(member.file_size for member in members))
        contents = {
            member.filename.removesuffix(".npy"): _read_npy(archive.open(member), member.file_size)
            for member in members
        }
    arrays = {name: array for name, array in contents.items() if not isinstance(array, bytes)}
    # Beside real arrays, pickles hold only notes on the capture, apart from a few small fields.
    has_motion = any(array.ndim > 1 for array in arrays.values())
    pickles = [name for name in contents if name not in arrays]
    wanted = [n for n in pickles if not has_motion or n.endswith(("names", "gender", "regressor"))]
    for name in wanted[:_MOST_PICKLES]:
        arrays |= _unpacked(name, contents[name])
    return arrays


def _read_npy(file: IO[bytes], size: int) -> NDArray[Any] | bytes:
    """Return an array, or the pickle that holds an array of objects."""
    first = npy.read_magic(file) == (1, 0)
    shape, fortran, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        return file.read()
    needed = math.prod(shape) * dtype.itemsize
    if not 0 <= needed <= size - file.tell():
        raise ClipError(f"it is truncated: it lacks the data for its array of shape {shown(shape)}")
    return np.frombuffer(file.read(needed), dtype).reshape(shape, order="F" if fortran else "C")


def _unpacked(name: str, content: NDArray[Any] | bytes) -> Arrays:
    if not isinstance(content, bytes):
        return {name: content}
    inner = isolated(_unpickle, content, size=len(content))
    return {f"{name}/{key}".strip("/"): array for key, array in inner.items()}


def _unpickle(data: bytes) -> Arrays:
    try:
        return unpickle(data)
    except ValueError as error:
        raise ClipError(shown(error, 160), "Save its arrays with numpy.savez") from None
