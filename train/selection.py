"""Which of a library's entries a run learns from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mocap2e1.errors import FileError
from mocap2e1.library import Entry, Library, Summary, locate
from mocap2e1.refine.config import GENERAL_TRACKER
from mocap2e1.robot import Robot
from mocap2e1.train.config import TrainConfig


@dataclass(frozen=True)
class Selection:
    """Entries for one robot. Iterating reads them one at a time, since they are large."""

    library: Library
    summaries: list[Summary]
    robot: Robot

    def __iter__(self) -> Iterator[Entry]:
        return (self.library.load(summary.name) for summary in self.summaries)

    def trackers(self) -> dict[str, Path]:
        """Return the tracker that refined each entry, by the entry's name."""
        return {
            s.name: self.library.tracker_path(s.tracker) if s.tracker else GENERAL_TRACKER
            for s in self.summaries
        }

    def names_by_class(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for summary in self.summaries:
            names.setdefault(summary.terrain_class, []).append(summary.name)
        return names


def select_entries(path: Path | str, config: TrainConfig) -> Selection:
    """Return the refined, unrejected entries of the config's classes."""
    if (found := locate(path)) is None:
        raise FileError(path, "this is not a library", "Make one with `mocap2e1 convert`")
    library, names = found
    wanted = []
    for summary in map(library.summary, names):
        if summary.verdict != "reject" and summary.terrain_class in config.classes:
            wanted.append(summary)
    usable = [summary for summary in wanted if summary.refined or config.unrefined]
    if not wanted:
        raise FileError(path, f"it has no entry of class {', '.join(config.classes)} to learn from")
    if not usable:
        remedy = "Convert them again without --no-refine, or train with --unrefined"
        raise FileError(path, "none of its entries is refined", remedy)
    first = library.load(usable[0].name)
    selection = Selection(library, usable, first.robot)
    for entry in selection:
        if entry.robot != first.robot:
            cause = f"{first.name} and {entry.name} were made for different robots"
            raise FileError(path, cause, "Convert them with the same --limits and --urdf")
    return selection
