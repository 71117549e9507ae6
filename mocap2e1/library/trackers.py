"""The networks that refined a library's entries. Each is stored once, however many it serves."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from mocap2e1.errors import FileError
from mocap2e1.library.files import delete, write_folder

FOLDER = "trackers"


@dataclass(frozen=True)
class Trackers:
    """Files named after their content. The caller holds the library's lock."""

    library: Path

    def path(self, tracker: str) -> Path:
        if not tracker.isalnum():
            raise FileError(self.library, f"{tracker!r} is not the name of a tracker")
        return self.library / FOLDER / f"{tracker}.npz"

    def add(self, content: bytes) -> str:
        tracker = _digest(content)
        write_folder(self.library, {f"{FOLDER}/{self.path(tracker).name}": content})
        return tracker

    def read(self, tracker: str) -> bytes:
        """Return a tracker's content, checked against its name."""
        path = self.path(tracker)
        try:
            content = path.read_bytes()
        except OSError as error:
            cause = f"its tracker {path.name} cannot be read ({error.strerror})"
            raise FileError(self.library, cause) from error
        if _digest(content) != tracker:
            raise FileError(
                self.library, f"its tracker {path.name} has changed since it was written"
            )
        return content

    def keep_only(self, used: Collection[str | None]) -> None:
        for path in (self.library / FOLDER).glob("*.npz"):
            if path.stem not in used:
                delete(path)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
