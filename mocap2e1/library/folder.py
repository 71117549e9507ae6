"""The library's folder: its format marker, its lock, and the names that entries may have."""

import fcntl
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mocap2e1.errors import FileError
from mocap2e1.library import trackers
from mocap2e1.library.files import PARTIAL_PREFIX, delete

STARTER = Path(__file__).resolve().parents[1] / "starter"
MARKER, LOCK, WORK = "library.json", ".lock", ".work"

_MAX_NAME_BYTES = 200  # file systems allow 255, and a suffix may follow


@dataclass(frozen=True)
class _Marker:
    format: str
    version: int


_CURRENT = _Marker("mocap2e1-library", 1)
MARKER_CONTENT = msgspec.json.encode(_CURRENT) + b"\n"


def resolve(path: Path | str) -> Path:
    """Return the path, with a leading `starter` standing for the shipped library.

    A library of the user's own by that name, in the working folder, comes first.
    """
    path = Path(path)
    if path.parts[:1] == ("starter",) and not Path("starter", MARKER).exists() and STARTER.exists():
        return STARTER.joinpath(*path.parts[1:])
    return path


def is_library(path: Path | str) -> bool:
    return (resolve(path) / MARKER).is_file()


def check_marker(folder: Path) -> None:
    """Raise unless `folder` is a library in the format that this version reads."""
    if not folder.exists():
        raise FileError(folder, "there is no such library", "`mocap2e1 convert` makes one")
    if not is_library(folder):
        raise FileError(folder, f"this is not a motion library: it has no {MARKER}")
    try:
        marker = msgspec.json.decode((folder / MARKER).read_bytes(), type=_Marker)
    except (msgspec.DecodeError, UnicodeError):
        marker = None
    if marker is None or marker.format != _CURRENT.format:
        raise FileError(
            folder / MARKER,
            "this file is damaged, or is another program's",
            f"In a library it holds {MARKER_CONTENT.decode().strip()}",
        )
    if marker.version != _CURRENT.version:
        raise FileError(
            folder,
            f"the library has format version {marker.version}, "
            f"and this mocap2e1 reads version {_CURRENT.version}",
            "Upgrade mocap2e1",
        )


def safe_name(name: str) -> str:
    """Return `name` as a folder can bear it: no slash, control character or leading dot."""
    name = re.sub(r"[/\\\x00-\x1f\x7f-\x9f\ud800-\udfff]", "_", name)
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").lstrip(". -").rstrip()
    return f"{name}_" if name.lower() in ("", MARKER, trackers.FOLDER) else name


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Keep writers out. A library without a lock file has had none."""
    with ExitStack() as stack:
        with suppress(OSError):
            fcntl.flock(stack.enter_context((folder / LOCK).open("rb")), fcntl.LOCK_SH)
        yield


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Keep everyone else out, across threads and processes. The lock dies with its holder."""
    try:
        lock = (folder / LOCK).open("ab")
    except OSError as error:
        raise FileError(folder, f"cannot be written: {error.strerror}") from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for pattern in (f"{PARTIAL_PREFIX}*", f".history/{PARTIAL_PREFIX}*"):
            for leftover in list(folder.glob(pattern)):
                delete(leftover)
        yield
