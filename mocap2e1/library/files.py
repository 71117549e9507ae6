"""Writing files and folders so that a crash or a full disk leaves the old state or the new."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mocap2e1.errors import FileError

PARTIAL_PREFIX = ".partial-"
"""Starts the name of whatever is still being written. Only a kill leaves one behind."""


def write_atomically(path: Path, content: bytes) -> None:
    """Give `path` this content, or leave it as it was. Its folder must exist."""
    with _partial(path.parent, path) as partial:
        _write_through(partial, content)
        partial.replace(path)
        _flush_folder(path.parent)


def write_folder(folder: Path, files: Mapping[str, bytes], *, exist_ok: bool = True) -> None:
    """Write `files`, keyed by relative path. A new folder appears whole or not at all.

    In a folder that exists, each file is replaced atomically and in order, once all are on disk.
    """
    beside = _nearest_folder(folder if exist_ok else folder.absolute().parent)
    with _partial(beside, folder) as partial:
        for name, content in files.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            _write_through(partial / name, content)
        if not (exist_ok and folder.exists()):
            folder.parent.mkdir(parents=True, exist_ok=True)
            _flush_folder(partial)
            partial.rename(folder)
            _flush_folder(folder.parent)
            return
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).replace(folder / name)
            _flush_folder((folder / name).parent)


def require_writable(folder: Path) -> None:
    """Raise now if `folder` can be neither made nor written to, before long work is spent."""
    existing = _nearest_folder(folder)
    if not existing.is_dir():
        raise FileError(existing, "this is a file, where a folder is needed")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise FileError(existing, "this folder cannot be written to")


def delete(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


@contextmanager
def _partial(beside: Path, target: Path) -> Iterator[Path]:
    partial = beside / f"{PARTIAL_PREFIX}{secrets.token_hex(6)}"
    try:
        yield partial
    except OSError as error:
        raise FileError(target, f"cannot be written: {error.strerror or error}") from error
    finally:
        delete(partial)


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.absolute().parents) if folder.exists())


def _write_through(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _flush_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
