"""`python -m recipes CLIPS`."""

import shutil
from pathlib import Path

import tyro

from mocap2e1.cli.pipeline import Observer, Outcome, refine_entries
from mocap2e1.cli.reporting import Reporter
from mocap2e1.library import Entry, Library, write_atomically
from mocap2e1.refine.config import GENERAL_TRACKER
from recipes.motions import STARTER, file_motions
from recipes.tracker import train_tracker


def rebuild(clips: Path, /, *, work: Path = Path("build/recipes"), steps: float = 30e6) -> int:
    """Rebuild the general tracker and the starter library, and put both into the package.

    Args:
        clips: The folder that holds cmu/, 100style/ and holosoma/.
        work: A folder for unfinished work, from which a second run goes on.
        steps: How long to train the general tracker. 0 keeps the one that ships.
    """
    motions, tracker = Library.for_writing(work / "motions"), work / "tracker.npz"
    starter = Library.for_writing(work / "starter")
    file_motions(clips, motions)
    with Reporter() as reporter:
        if steps:
            train_tracker(motions, tracker, steps, reporter)
            shutil.copy(tracker, GENERAL_TRACKER)
        outcomes = [_refine(motions.load(name), starter, reporter) for name in STARTER]
    if all(outcome.ok for outcome in outcomes):
        _ship(starter)
    return reporter.conclude(outcomes, starter.path)


def _refine(entry: Entry, starter: Library, observer: Observer) -> Outcome:
    """Go on from the tracker that ships for an entry: the general one does not hold a High leap."""
    shipped, name = Library.open("starter"), entry.name
    if name not in starter.names():
        starter.add(entry)
        if name in shipped.names() and (tracker := shipped.summary(name).tracker):
            write_atomically(starter.work_path(name), shipped.tracker_path(tracker).read_bytes())
    (outcome,) = refine_entries(starter, [name], observer=observer)
    return outcome


def _ship(starter: Library) -> None:
    shipped = Path(__file__).parents[1] / "mocap2e1" / "starter"
    starter.clear_history()
    shutil.rmtree(shipped, ignore_errors=True)
    shutil.copytree(starter.path, shipped, ignore=shutil.ignore_patterns(".*"))
    shutil.copytree(Path(__file__).with_name("credits"), shipped, dirs_exist_ok=True)


if __name__ == "__main__":
    raise SystemExit(tyro.cli(rebuild))
