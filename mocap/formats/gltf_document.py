"""The parts of a glTF 2.0 file that describe motion, and the numbers that they point to."""

import base64
import struct
from functools import cache
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote

import msgspec
import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.units import Floats

_Count = Annotated[int, msgspec.Meta(ge=0, le=limits.BYTES)]
_Three = tuple[float, float, float]
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_PLAIN_REMEDY = "Export it without compression"


class _Part(msgspec.Struct, rename="camel"):
    pass


class Node(_Part):
    name: str = ""
    children: list[_Count] = msgspec.field(default_factory=list)
    matrix: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)] | None = None
    translation: _Three = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: _Three = (1, 1, 1)


class Sampler(_Part):
    input: _Count
    output: _Count
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class _Target(_Part):
    path: str
    node: _Count | None = None


class _Channel(_Part):
    sampler: _Count
    target: _Target


class Animation(_Part):
    channels: list[_Channel]
    samplers: list[Sampler]
    name: str = ""


class _Accessor(_Part):
    component_type: int
    count: _Count
    type: str
    buffer_view: _Count | None = None
    byte_offset: _Count = 0
    sparse: dict[str, object] | None = None


class _View(_Part):
    buffer: _Count
    byte_length: _Count
    byte_offset: _Count = 0
    byte_stride: _Count = 0
    extensions: dict[str, object] | None = None


class _Buffer(_Part):
    uri: str | None = None


class _Content(_Part):
    nodes: list[Node] = msgspec.field(default_factory=list)
    animations: list[Animation] = msgspec.field(default_factory=list)
    accessors: list[_Accessor] = msgspec.field(default_factory=list)
    buffer_views: list[_View] = msgspec.field(default_factory=list)
    buffers: list[_Buffer] = msgspec.field(default_factory=list)


class Document:
    """A `.gltf` or `.glb` file. An index that points nowhere raises `IndexError`."""

    def __init__(self, path: Path) -> None:
        text, self._chunk = _split(memoryview(path.read_bytes()))
        try:
            self._content = msgspec.json.decode(text.removeprefix(b"\xef\xbb\xbf"), type=_Content)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise ClipError(f"it is truncated or not glTF 2.0 ({shown(error, 120)})") from None
        self.nodes, self.animations = self._content.nodes, self._content.animations
        self._folder, self._buffers = path.parent, dict[int, memoryview]()
        self.values = cache(self._values)

    def _values(self, index: int) -> Floats:
        """Return an accessor's (count, width) numbers."""
        accessor = self._content.accessors[index]
        if accessor.sparse or accessor.buffer_view is None:
            raise ClipError("its animation is sparse or compressed", _PLAIN_REMEDY)
        if accessor.component_type not in _TYPES or accessor.type not in _WIDTHS:
            raise ClipError(f"accessor {index} has a type that no animation can have")
        view = self._content.buffer_views[accessor.buffer_view]
        if any("meshopt" in name for name in view.extensions or ()):
            raise ClipError("its animation is compressed with meshopt", _PLAIN_REMEDY)
        dtype, width = np.dtype(_TYPES[accessor.component_type]), _WIDTHS[accessor.type]
        data = self._buffer(view.buffer)[view.byte_offset :][: view.byte_length]
        stride = max(view.byte_stride, width * dtype.itemsize)
        needed = accessor.byte_offset + (accessor.count - 1) * stride + width * dtype.itemsize
        if not accessor.count or needed > len(data):
            raise ClipError(f"it is truncated: accessor {index} lacks its {accessor.count} values")
        shape, strides = (accessor.count, width), (stride, dtype.itemsize)
        values = np.ndarray(shape, dtype, data, accessor.byte_offset, strides)
        return values if dtype.kind == "f" else np.maximum(values / np.iinfo(dtype).max, -1)

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self._content.buffers[index].uri
            self._buffers[index] = self._chunk if uri is None else memoryview(self._fetch(uri))
        return self._buffers[index]

    def _fetch(self, uri: str) -> bytes:
        try:
            if uri.startswith("data:"):
                return base64.b64decode(uri.partition(",")[2])
            name = Path(unquote(uri))
            inside = not name.is_absolute() and ".." not in name.parts
            if inside and (self._folder / name).is_file():
                limits.check_bytes((self._folder / name).stat().st_size)
                return (self._folder / name).read_bytes()
        except ValueError:
            raise ClipError("one of its buffers is damaged") from None
        raise ClipError(
            f"its buffer '{shown(uri)}' is not a file in its own folder",
            "Put that file beside it, or export a GLB",
        )


def _split(data: memoryview) -> tuple[bytes, memoryview]:
    """Return the JSON of a file, and the binary chunk that follows it in a GLB."""
    if bytes(data[:4]) != b"glTF" or len(data) < 20:
        return bytes(data), data[:0]
    total, text = struct.unpack_from("<II", data, 8)
    if total > len(data):
        raise ClipError(f"it is truncated: its header promises {total} bytes, not {len(data)}")
    return bytes(data[20 : 20 + text]), data[28 + text :]
