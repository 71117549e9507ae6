"""What the user's paths hold: library entries, clip files, recorded episodes and runs."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from mocap2e1 import train
from mocap2e1.errors import FileError, UserError
from mocap2e1.library import Damaged, Library, Summary, is_library, locate
from mocap2e1.mocap import CLIP_SUFFIXES, ReadOptions, read_clip
from mocap2e1.robot import e1
from mocap2e1.terrain import Terrain
from mocap2e1.train.run import EPISODES, resolve
from mocap2e1.viz.take import Take

_VERDICT_STATES = {"keep": "kept", "reject": "rejected", None: "undecided"}


@dataclass(frozen=True, eq=False)
class Item:
    """One motion that can be shown. Nothing large is read until `load` is called."""

    path: Path
    name: str
    kind: str  # an entry's status, or "clip" or "recording"
    load: Callable[[], Take]
    library: Library | None = None
    summary: Summary | None = None  # of a readable entry

    @classmethod
    def of_entry(cls, library: Library, found: Summary | Damaged) -> "Item":
        name, summary = found.name, found if isinstance(found, Summary) else None
        load = partial(_load_entry, library, name)
        return cls(library.path / name, name, found.status, load, library, summary)

    @cached_property
    def key(self) -> str:
        """Names this item in a page, whatever its path holds and however the list changes."""
        return hashlib.blake2s(os.fsencode(self.path), digest_size=8).hexdigest()

    @property
    def states(self) -> tuple[str, ...]:
        """Its kind and, for an entry, the user's verdict."""
        return (self.kind, _VERDICT_STATES[self.summary.verdict]) if self.summary else (self.kind,)


class Catalog:
    """The items and the runs in some paths. It can be asked again, as they change on disk."""

    def __init__(self, paths: Iterable[Path | str], options: ReadOptions | None = None) -> None:
        self.paths, self._options = [Path(path) for path in paths], options or ReadOptions()
        self.runs = [path for path in self.paths if train.is_run(path)]

    def items(self) -> list[Item]:
        found = {item.path: item for path in self.paths for item in self._items_in(path)}
        return list(found.values())

    def _items_in(self, path: Path) -> list[Item]:
        if path in self.runs:
            return list(self._files_in(resolve(path) / EPISODES))
        if located := locate(path):
            library, names = located[0], set(located[1])
            return [Item.of_entry(library, s) for s in library.summaries() if s.name in names]
        if not path.exists():
            raise FileError(path, "there is no such file or folder")
        if _is_recording(path):
            return [_recording(path)]
        if not path.is_dir():
            recorded = path.name in ("scene.xml", "motion.npz") and _is_recording(path.parent)
            return [_recording(path.parent) if recorded else self._clip(path)]
        if found := list(self._files_in(path)):
            return found
        raise FileError(path, "this folder holds no library, run, recorded episode or clip")

    def _files_in(self, folder: Path) -> Iterator[Item]:
        for path in sorted(folder.glob("[!.]*")):
            if _is_recording(path):
                yield _recording(path)
            elif is_library(path):
                yield from self._items_in(path)
            elif path.suffix.lower() in CLIP_SUFFIXES and path.is_file():
                yield self._clip(path)

    def _clip(self, path: Path) -> Item:
        def load() -> Take:
            return _load_clip(path, self._options, path.stat().st_mtime_ns)

        return Item(path, path.name, "clip", load)


def _is_recording(folder: Path) -> bool:
    from mocap2e1.exchange.mujoco import is_mujoco  # brings MuJoCo, which a library does not need

    return is_mujoco(folder)


def _recording(folder: Path) -> Item:
    from mocap2e1.exchange.mujoco import read_mujoco

    def load() -> Take:
        recording = read_mujoco(folder)
        return Take(recording.robot, recording.terrain, {"E1": recording.motion})

    return Item(folder, folder.resolve().name, "recording", load)


def _load_entry(library: Library, name: str) -> Take:
    return Take.of_entry(library.load(name))


@lru_cache(maxsize=2)
def _load_clip(path: Path, options: ReadOptions, _modified: int) -> Take:
    """Return the person on the terrain that `convert` would find, or else as the file has them."""
    from mocap2e1.retarget.ground import find_stretches  # slow to import, and only clips need it

    clip = read_clip(path, options)
    take = Take(e1(), Terrain(), {}, clip.motion, start=clip.start, facts=clip.decisions)
    try:
        (whole,) = find_stretches(clip.motion, None, 0.0, clip.motion.duration, clock=clip.start)
    except UserError as error:
        return replace(take, facts={**take.facts, "terrain": f"not found: {error}"})
    facts, start = clip.decisions | whole.decisions, clip.start + whole.start
    return Take(e1(), whole.terrain, {}, whole.human, whole.contacts, start=start, facts=facts)
