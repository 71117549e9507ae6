"""A folder of motions that several programs can read and change at once."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

from mocap2e1.errors import FileError
from mocap2e1.library import folder, storage
from mocap2e1.library.entry import Entry, Verdict
from mocap2e1.library.files import delete, require_writable, write_atomically, write_folder
from mocap2e1.library.filing import file_entry
from mocap2e1.library.history import History
from mocap2e1.library.summary import Damaged, Summary, readable
from mocap2e1.library.trackers import Trackers
from mocap2e1.terrain import TerrainClass


class Curation(TypedDict, total=False):
    """What `Library.edit` can set. None takes an override or a verdict back."""

    tags: tuple[str, ...]
    class_override: TerrainClass | None
    verdict: Verdict | None
    credit: str


@dataclass(frozen=True)
class Library:
    """A library on disk. It caches nothing, so it always shows what other writers have done."""

    path: Path

    @classmethod
    def open(cls, path: Path | str) -> "Library":
        """Open a library, or with `"starter"` the one that ships with the package."""
        path = folder.resolve(path)
        folder.check_marker(path)
        return cls(path)

    @classmethod
    def create(cls, path: Path | str) -> "Library":
        """Open the library at `path`, making an empty one if there is none."""
        library = cls.for_writing(path)
        library._establish({})
        return library

    @classmethod
    def for_writing(cls, path: Path | str) -> "Library":
        """Like `create`, but a new library's folder appears only with its first entry."""
        library = cls(folder.resolve(path))
        library._refuse_if_shipped()
        require_writable(library.path)
        if folder.is_library(library.path):
            folder.check_marker(library.path)
        return library

    @property
    def read_only(self) -> bool:
        return self.path.resolve() == folder.STARTER

    def names(self) -> list[str]:
        """Return the names of all entries, damaged ones too, sorted."""
        return sorted(path.name for path in self.path.glob("*") if storage.is_entry(path))

    def summaries(self) -> list[Summary | Damaged]:
        """Describe every entry without reading arrays. `check` finds damage that this misses."""
        with folder.reading(self.path):
            return [self._examine(name, thorough=False) for name in self.names()]

    def summary(self, name: str) -> Summary:
        with folder.reading(self.path):
            return storage.read_summary(self._folder(name))

    def load(self, name: str) -> Entry:
        """Read a whole entry. Raises `FileError` if it is missing or damaged."""
        with folder.reading(self.path):
            return storage.read_entry(self._folder(name))

    def check(self, *names: str) -> list[Damaged]:
        """Read the named entries, or all, and return those whose files have changed."""
        with folder.reading(self.path):
            found = [self._examine(name, thorough=True) for name in names or self.names()]
        return [item for item in found if isinstance(item, Damaged)]

    def add(self, entry: Entry) -> str:
        """File an entry, and return the name that it got. No finished work is ever overwritten.

        If the name holds another motion, this one gets a suffix. If it holds the same retargeted
        motion, that entry gains the refinement that it lacks, and keeps the user's edits.
        """
        summary, arrays = storage.pack(replace(entry, name=folder.safe_name(entry.name)))
        files = {summary.arrays.name: arrays, storage.RECORD: storage.encode(summary)}
        self._establish({f"{summary.name}/{name}": content for name, content in files.items()})
        with self._writing():
            return file_entry(self.path, summary, arrays)

    def add_tracker(self, content: bytes) -> str:
        """Keep a tracker's weights, and return the name that `Entry.tracker` should hold."""
        self._establish({})
        with self._writing():
            return self._trackers.add(content)

    def tracker_path(self, tracker: str) -> Path:
        return self._trackers.path(tracker)

    def work_path(self, name: str) -> Path:
        """Return a place for a file of unfinished work, from which it can be resumed."""
        self._refuse_if_shipped()
        (self.path / folder.WORK).mkdir(exist_ok=True)
        return self.path / folder.WORK / folder.safe_name(name)

    def merge(self, other: "Library") -> tuple[dict[str, str], list[Damaged]]:
        """Add another library's entries. Return their names there and here, and those left out."""
        names, damaged = {}, other.check()
        for name in sorted(set(other.names()) - {item.name for item in damaged}):
            entry = other.load(name)
            if entry.tracker:
                self.add_tracker(other._trackers.read(entry.tracker))
            names[name] = self.add(entry)
            self.tag(names[name], add=entry.tags)
        return names, damaged

    def edit(self, *names: str, **changes: Unpack[Curation]) -> None:
        """Set the tags, class override, verdict or credit of entries, as one step to undo."""

        def change(old: Summary) -> Summary:
            return replace(
                old,
                tags=tuple(changes.get("tags", old.tags)),
                class_override=changes.get("class_override", old.class_override),
                verdict=changes.get("verdict", old.verdict),
                source=replace(old.source, credit=changes.get("credit", old.source.credit)),
            )

        if unknown := changes.keys() - Curation.__annotations__.keys():
            raise TypeError(f"edit() cannot set {', '.join(unknown)}")
        self._rewrite("edit", names, change)

    def tag(self, *names: str, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        """Add and remove tags, leaving the others, as one step to undo."""
        added, removed = tuple(add), set(remove)

        def retag(summary: Summary) -> Summary:
            tags = dict.fromkeys(tag for tag in summary.tags + added if tag not in removed)
            return replace(summary, tags=tuple(tags))

        self._rewrite("tag", names, retag)

    def trim(self, name: str, start: float = 0.0, end: float | None = None) -> None:
        """Keep only the part between two times, in seconds from the entry's first frame."""
        with self._writing():
            path = self._folder(name)
            summary, arrays = storage.pack(storage.read_entry(path).trimmed(start, end))
            old = (storage.read_summary(path).arrays.name, storage.RECORD)
            saved = {f"{name}/{file}": (path / file).read_bytes() for file in old}
            with self._history.step(f"trim {name}", saved):
                files = {summary.arrays.name: arrays, storage.RECORD: storage.encode(summary)}
                write_folder(path, files)
            storage.sweep(path, summary.arrays)

    def remove(self, *names: str) -> None:
        """Take entries out, damaged ones too, as one step to undo."""
        with self._writing():
            paths = {self._folder(name) for name in names}
            with self._history.step(f"remove {', '.join(names)}", {}) as step:
                for path in paths:
                    path.rename(step / path.name)

    def undo(self) -> str | None:
        """Take back the last edit, trim or removal. Return what it was; None if there is none."""
        with self._writing():
            return self._history.undo()

    def history(self) -> list[str]:
        """Return the steps that `undo` can take back, oldest first."""
        with folder.reading(self.path):
            return self._history.descriptions()

    def clear_history(self) -> None:
        """Free the space of removed and trimmed motions, unused trackers and unfinished work."""
        with self._writing():
            self._history.clear()
            delete(self.path / folder.WORK)
            summaries = [self._examine(name, thorough=False) for name in self.names()]
            if summaries == readable(summaries):  # else a damaged entry may need any of them
                self._trackers.keep_only({summary.tracker for summary in readable(summaries)})

    @property
    def _trackers(self) -> Trackers:
        return Trackers(self.path)

    @property
    def _history(self) -> History:
        return History(self.path)

    def _folder(self, name: str) -> Path:
        if "/" in name or not name or not storage.is_entry(self.path / name):
            raise FileError(
                self.path, f"there is no entry {name!r}", "`mocap2e1 library list` names them"
            )
        return self.path / name

    def _examine(self, name: str, *, thorough: bool) -> Summary | Damaged:
        verify = storage.read_array_file if thorough else storage.check_size
        try:
            summary = storage.read_summary(self.path / name)
            verify(self.path / name, summary.arrays)
            if thorough and summary.tracker:
                self._trackers.read(summary.tracker)
        except FileError as error:
            return Damaged(name, error.cause)
        return summary

    def _rewrite(
        self, verb: str, names: Iterable[str], change: Callable[[Summary], Summary]
    ) -> None:
        with self._writing():
            before = [storage.read_summary(self._folder(name)) for name in names]
            after = {s.name: storage.encode(change(s)) for s in before if change(s) != s}
            if not after:
                return
            records = [f"{name}/{storage.RECORD}" for name in after]
            saved = {record: (self.path / record).read_bytes() for record in records}
            with self._history.step(f"{verb} {', '.join(after)}", saved):
                for record, content in zip(records, after.values(), strict=True):
                    write_atomically(self.path / record, content)
            for summary in before:
                storage.sweep(self.path / summary.name, summary.arrays)

    def _establish(self, first_files: dict[str, bytes]) -> None:
        """Make the library if there is none: in one step with its first files, if it can."""
        if not self.path.exists():
            try:
                marker = {folder.MARKER: folder.MARKER_CONTENT, folder.LOCK: b""}
                write_folder(self.path, marker | first_files, exist_ok=False)
            except FileError:
                if not folder.is_library(self.path):  # else another writer came first
                    raise
        elif not folder.is_library(self.path):
            with self._writing():
                write_atomically(self.path / folder.MARKER, folder.MARKER_CONTENT)

    def _writing(self) -> AbstractContextManager[None]:
        self._refuse_if_shipped()
        return folder.writing(self.path)

    def _refuse_if_shipped(self) -> None:
        if self.read_only:
            raise FileError(
                "starter",
                "the library that ships with mocap2e1 is read-only",
                "Copy it with `mocap2e1 library merge starter -o LIBRARY`, and change the copy",
            )


def locate(path: Path | str) -> tuple[Library, list[str]] | None:
    """Return the library and the entries that a path names: `LIBRARY` all, `LIBRARY/NAME` one.

    Returns None for any other path, such as a clip's.
    """
    path = folder.resolve(path)
    if path.name == folder.MARKER or path.name == storage.RECORD or path.match(storage.ARRAY_FILES):
        path = path.parent if path.exists() else path
    if folder.is_library(path):
        library = Library.open(path)
        return library, library.names()
    entry = path.resolve()
    if folder.is_library(entry.parent) and (storage.is_entry(entry) or not entry.exists()):
        library = Library.open(entry.parent)
        return library, [library._folder(entry.name).name]
    return None
