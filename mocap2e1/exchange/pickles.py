"""Pickles of plain containers and NumPy arrays. Reading one runs none of its code."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap2e1.errors import FileError


def read_pickle(path: Path) -> object:
    """Return a pickle's containers, text, numbers and arrays, as NumPy 1 or 2 wrote them.

    Raises:
        FileError: The file is damaged, or holds any other kind of object.
    """
    try:
        with path.open("rb") as file:
            return _Unpickler(file, encoding="latin1").load()
    except _Forbidden as error:
        cause = f"it holds a {error}, and loading anything but arrays could run code"
        raise FileError(path, cause, "Save it again with NumPy arrays alone") from None
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error
    except Exception as error:  # a damaged pickle raises whatever it trips
        raise FileError(path, f"this is not a whole pickle ({error})") from error


def pickle_bytes(value: object) -> bytes:
    """Pickle so that NumPy 1, to which many trainers are held, can load it too."""
    return pickle.dumps(value, protocol=3).replace(b"cnumpy._core.", b"cnumpy.core.")


class _Forbidden(Exception):
    """The pickle asks for something that is not data."""


class _Dtype:
    """Stands for a dtype. NumPy's own takes flags from the pickle that make bytes into pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype.kind not in "biufSU":
            raise _Forbidden(f"NumPy array of type {self.dtype}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray[Any, Any]):
    def __setstate__(self, state: Any, /) -> None:
        version, shape, kind, fortran, content = state
        super().__setstate__((version, shape, kind.dtype, fortran, content))


def _from_buffer(
    content: bytes, kind: _Dtype, shape: tuple[int, ...], order: str, axes: Any = None
) -> NDArray[Any]:
    array = np.frombuffer(content, kind.dtype).reshape(shape, order="F" if order == "F" else "C")
    return (array if axes is None else array.transpose(axes)).copy()


def _scalar(kind: _Dtype, content: bytes | str) -> object:
    raw = content.encode("latin1") if isinstance(content, str) else content
    return np.frombuffer(raw, kind.dtype).item()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        stand_ins = {
            "numpy.dtype": _Dtype,
            "numpy.ndarray": None,  # only ever an argument of `_reconstruct`
            "numpy.core.multiarray._reconstruct": lambda *_: _Array(0),
            "numpy.core.multiarray.scalar": _scalar,
            "numpy.core.numeric._frombuffer": _from_buffer,
            "_codecs.encode": lambda text, _: text.encode("latin1"),
            "__builtin__.bytes": lambda: b"",
            "collections.OrderedDict": OrderedDict,
        }
        wanted = f"{module.replace('numpy._core', 'numpy.core')}.{name}"
        if wanted not in stand_ins:
            raise _Forbidden(f"{module}.{name}")
        return stand_ins[wanted]
