"""Undo: each edit first saves the files that it is about to replace."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mocap2e1.library import storage
from mocap2e1.library.files import PARTIAL_PREFIX, delete, write_folder

MAX_STEPS = 100

_DESCRIPTION = ".description"


@dataclass(frozen=True)
class History:
    """Numbered steps in a library's `.history`, each with a folder for every entry that it changed.

    The caller holds the library's lock.
    """

    library: Path

    @property
    def folder(self) -> Path:
        return self.library / ".history"

    def descriptions(self) -> list[str]:
        """Return what each step did, oldest first."""
        return [_description(step) for step in self._steps()]

    @contextmanager
    def step(self, description: str, saved: Mapping[str, bytes]) -> Iterator[Path]:
        """Save files, keyed by `NAME/FILE`, for the change that the body makes."""
        steps = self._steps()
        step = self.folder / f"{int(steps[-1].name) + 1 if steps else 1:08d}"
        write_folder(step, {_DESCRIPTION: description.encode(), **saved})
        try:
            yield step
        except BaseException:
            self.undo()
            raise
        for old in steps[: max(len(steps) + 1 - MAX_STEPS, 0)]:
            self._drop(old)

    def undo(self) -> str | None:
        """Put back the last step's files, by renames alone, and return what that step did."""
        if not (steps := self._steps()):
            return None
        description = _description(steps[-1])
        for saved in _entries(steps[-1]):
            _put_back(saved, self.library / saved.name)
        self._drop(steps[-1])
        return description

    def forget(self, name: str) -> None:
        """Drop the earlier states of one entry, which would overwrite newer work."""
        for step in self._steps():
            if (step / name).exists():
                self._drop(step / name if len(_entries(step)) > 1 else step)

    def clear(self) -> None:
        if self.folder.exists():
            self._drop(self.folder)

    def _steps(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * 8))

    def _drop(self, path: Path) -> None:
        delete(path.rename(self.library / f"{PARTIAL_PREFIX}dropped"))  # never half a step


def _put_back(saved: Path, folder: Path) -> None:
    if not folder.exists():
        if any(saved.glob(storage.ARRAY_FILES)):  # else it was deleted by hand since
            saved.rename(folder)
        return
    for path in (*saved.glob(storage.ARRAY_FILES), *saved.glob(storage.RECORD)):
        path.replace(folder / path.name)
    storage.sweep(folder, storage.read_summary(folder).arrays)


def _entries(step: Path) -> list[Path]:
    return [path for path in step.iterdir() if path.is_dir()]


def _description(step: Path) -> str:
    return (step / _DESCRIPTION).read_text(encoding="utf-8", errors="replace")
