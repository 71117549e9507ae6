"""Where a new entry goes, given what its name already holds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from mocap2e1.errors import FileError
from mocap2e1.library import storage
from mocap2e1.library.files import write_folder
from mocap2e1.library.history import History
from mocap2e1.library.summary import Summary


def file_entry(library: Path, new: Summary, arrays: bytes) -> str:
    """Write an entry under the first name that is free or holds its twin, and return that name.

    The caller holds the library's lock.
    """
    folder = next(f for f in _candidates(library, new) if not f.exists() or _holds_twin(f, new))
    if folder.exists():
        old = storage.read_summary(folder)
        gains = not old.refined and (new.refined or new.failure is not None)
        if not gains and _is_whole(folder, old):
            return folder.name
        new = replace(new, tags=old.tags, class_override=old.class_override, verdict=old.verdict)
        new = replace(
            new, source=replace(new.source, credit=old.source.credit or new.source.credit)
        )
    record = storage.encode(replace(new, name=folder.name))
    write_folder(folder, {new.arrays.name: arrays, storage.RECORD: record})
    storage.sweep(folder, new.arrays)
    History(library).forget(folder.name)
    return folder.name


def _candidates(library: Path, summary: Summary) -> Iterator[Path]:
    yield library / summary.name
    suffixed = f"{summary.name}-{summary.identity[:6]}"
    yield library / suffixed
    yield from (library / f"{suffixed}-{number}" for number in count(2))


def _holds_twin(folder: Path, summary: Summary) -> bool:
    try:
        return storage.read_summary(folder).identity == summary.identity
    except FileError:
        return False


def _is_whole(folder: Path, summary: Summary) -> bool:
    try:
        storage.read_array_file(folder, summary.arrays)
    except FileError:
        return False
    return True
