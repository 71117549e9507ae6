"""Which of a library's entries a run learns from."""

from pathlib import Path

from mocap2e1.errors import FileError
from mocap2e1.library import Entry, locate
from mocap2e1.refine.config import GENERAL_TRACKER
from mocap2e1.train.config import TrainConfig


def select_entries(path: Path | str, config: TrainConfig) -> tuple[list[Entry], dict[str, Path]]:
    """Return the refined, unrejected entries of the config's classes, and their trackers."""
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
    entries = [library.load(summary.name) for summary in usable]
    for entry in entries:
        if entry.robot != entries[0].robot:
            cause = f"{entries[0].name} and {entry.name} were made for different robots"
            raise FileError(path, cause, "Convert them with the same --limits and --urdf")
    return entries, {
        entry.name: library.tracker_path(entry.tracker) if entry.tracker else GENERAL_TRACKER
        for entry in entries
    }
