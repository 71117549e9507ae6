"""The arrays in a pickle, read without running anything that it names.

Every class and function in the pickle becomes an inert record of its name and arguments. The
records of NumPy, joblib, PyTorch, SciPy and chumpy arrays are then rebuilt from their bytes.
"""

import io
import math
import pickle
import zipfile
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
"""Arrays by their path through nested dictionaries, such as "smpl_params_global/transl"."""

_DEEPEST, _MOST_ENTRIES, _MOST_BYTES = 5, 10_000, 2 * 10**9
_STORAGES = {"Float": "<f4", "Double": "<f8", "Half": "<f2", "Long": "<i8", "Int": "<i4"}


class _TooLarge(ValueError):
    """The pickle is beyond a limit."""


class _Record(dict[Any, Any]):
    """Stands for the result of calling something. Items that the pickle sets on it are kept."""

    name: ClassVar[str]
    stream: ClassVar[io.BytesIO]
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_Record":
        record = super().__new__(cls)
        record.arguments = arguments
        return record

    def __init__(self, *arguments: Any) -> None:
        super().__init__()

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)  # a NumPy integer can be a key

    def __setstate__(self, state: Any) -> None:
        self.state = state
        if self.name == "NumpyArrayWrapper":  # joblib writes the bytes straight after the record
            if state.get("numpy_array_alignment_bytes"):
                self.stream.read(self.stream.read(1)[0])
            dtype = _dtype(state["dtype"])
            if dtype.hasobject:
                self["items"] = _Unpickler(self.stream).load()
            else:
                data = self.stream.read(math.prod(state["shape"]) * dtype.itemsize)
                self.state = np.frombuffer(data, dtype).reshape(
                    state["shape"], order=state["order"]
                )

    def extend(self, items: Any) -> None:
        """Take the items of a subclass of `list`, which are not kept."""

    append = extend


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, archive: zipfile.ZipFile | None = None) -> None:
        super().__init__(stream, encoding="latin1")
        self._stream, self._archive = stream, archive
        self._storages: dict[str, NDArray[Any] | None] = {}

    def find_class(self, module: str, name: str) -> type[_Record]:
        return type("Record", (_Record,), {"name": name, "stream": self._stream})

    def persistent_load(self, pid: Any) -> NDArray[Any] | None:
        """Return the numbers behind a PyTorch tensor."""
        _, kind, key, *_ = pid
        dtype = _STORAGES.get(kind.name.removesuffix("Storage"))
        if self._archive and dtype and key not in self._storages:
            folder = self._archive.namelist()[0].partition("/")[0]
            self._storages[key] = np.frombuffer(self._archive.read(f"{folder}/data/{key}"), dtype)
        return self._storages.get(key)


def unpickle(data: bytes) -> Arrays:
    """Return the arrays, numbers and names in a pickle, or in a file from `torch.save`.

    Raises:
        ValueError: The data is damaged, or beyond the limits. The message says which.
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
            data = archive.read(f"{archive.namelist()[0].partition('/')[0]}/data.pkl")
        content = _Unpickler(io.BytesIO(data), archive).load()
        return dict(_flatten(content, (), iter(range(_MOST_ENTRIES))))
    except _TooLarge:
        raise
    except Exception as error:  # pickle's documentation puts no bound on what it raises
        raise ValueError(f"it is truncated, compressed or not a pickle ({error!r})") from None


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise _TooLarge(f"it unpacks to more than the limit of {_MOST_BYTES / 1e9:g} GB")


def _flatten(
    value: Any, path: tuple[str, ...], budget: Iterator[int]
) -> Iterator[tuple[str, NDArray[Any]]]:
    if next(budget, None) is None:
        raise _TooLarge(f"it has more than the limit of {_MOST_ENTRIES:,} entries")
    value = _rebuilt(value)
    if isinstance(value, list | tuple) and len(value) == 1 and isinstance(value[0], dict):
        value = _rebuilt(value[0])
    if isinstance(value, dict):
        for key, item in value.items() if len(path) < _DEEPEST else ():
            key = _rebuilt(key)
            if isinstance(key, str | int | np.ndarray):
                yield from _flatten(item, (*path, str(key)), budget)
    elif isinstance(value, np.ndarray | str | bytes | int | float) or _is_table(value):
        array = np.asarray(value)
        if not array.dtype.hasobject:
            yield "/".join(path), array


def _is_table(value: Any) -> bool:
    """Tell whether a value is a list of names, of numbers, or of equal rows of numbers."""
    if not isinstance(value, list | tuple) or not value:
        return False
    rows = value if isinstance(value[0], list) else [value]
    return all(
        isinstance(row, list | tuple)
        and len(row) == len(rows[0])
        and all(isinstance(cell, str | int | float) for cell in row)
        for row in rows
    )


def _rebuilt(value: Any) -> Any:
    """Return the array that a record stands for, or else the value as it is."""
    if not isinstance(value, _Record):
        return value
    match value.name, value.arguments, value.state:
        case "NumpyArrayWrapper", _, np.ndarray() as array:
            return array
        case "_reconstruct", _, (_, _, _, _, list() as objects):
            return objects
        case "_reconstruct", _, (_, shape, dtype, fortran, data):
            return _array(data, dtype).reshape(shape, order="F" if fortran else "C")
        case "_frombuffer", (data, dtype, shape, "K", axes), _:
            return _array(data, dtype).reshape(shape).transpose(axes)
        case "_frombuffer", (data, dtype, shape, order, *_), _:
            return _array(data, dtype).reshape(shape, order=order)
        case "scalar", (dtype, data), _:
            return "" if data in ("", b"") else _array(data, dtype).reshape(())
        case "_rebuild_tensor_v2", (np.ndarray() as storage, offset, shape, strides, *_), _:
            _check_size(math.prod(shape) * storage.itemsize)
            size = storage.itemsize
            return np.ndarray(
                shape, storage.dtype, storage, offset * size, [size * s for s in strides]
            )
        case _, _, {"indptr": pointers, "indices": rows, "data": data, "_shape": shape}:
            return _dense(_rebuilt(pointers), _rebuilt(rows), _rebuilt(data), shape)
        case _, _, {"x": array}:  # chumpy
            return _rebuilt(array)
    return value


def _dtype(record: _Record) -> np.dtype[Any]:
    return np.dtype(record.state[1] + str(record.arguments[0]).replace("O8", "O"))


def _array(data: Any, dtype: _Record) -> NDArray[Any]:
    if isinstance(data, _Record):  # bytes, as protocols 0 to 2 write them
        data = data.arguments[0] if data.arguments else b""
    return np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, _dtype(dtype))


def _dense(pointers: Any, indices: Any, data: Any, shape: tuple[int, int]) -> NDArray[Any]:
    """Return a compressed sparse matrix, by rows or by columns, in full."""
    _check_size(4 * math.prod(shape))
    by_rows = len(pointers) == shape[0] + 1
    matrix = np.zeros(shape if by_rows else shape[::-1], np.float32)
    matrix[np.repeat(np.arange(len(pointers) - 1), np.diff(pointers)), indices] = data
    return matrix if by_rows else matrix.T
