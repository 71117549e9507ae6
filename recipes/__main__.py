"""`python -m recipes CLIPS`."""

import shutil
from pathlib import Path

import tyro

from mocap2e1.cli.pipeline import refine_entries
from mocap2e1.cli.reporting import Reporter
from mocap2e1.library import Library
from mocap2e1.refine.config import GENERAL_TRACKER
from recipes.motions import STARTER, file_motions
from recipes.tracker import train_tracker


def rebuild(clips: Path, /, *, work: Path = Path("build/recipes"), steps: float = 30e6) -> int:
    """Rebuild the general tracker and the starter library, and put both into the package.

    Args:
        clips: The folder that holds cmu/, 100style/ and holosoma/.
        work: A folder for unfinished work, from which a second run goes on.
        steps: How long to train the tracker. 0 keeps the one that ships.
    """
    motions, tracker = Library.for_writing(work / "motions"), work / "tracker.npz"
    starter = Library.for_writing(work / "starter")
    file_motions(clips, motions)
    with Reporter() as reporter:
        if steps:
            train_tracker(motions, tracker, steps, reporter)
            shutil.copy(tracker, GENERAL_TRACKER)
        names = [starter.add(motions.load(name)) for name in STARTER]
        outcomes = refine_entries(starter, names, observer=reporter)
    if all(outcome.ok for outcome in outcomes):
        _ship(starter)
    return reporter.conclude(outcomes, starter.path)


def _ship(starter: Library) -> None:
    shipped = Path(__file__).parents[1] / "mocap2e1" / "starter"
    starter.clear_history()
    shutil.rmtree(shipped, ignore_errors=True)
    shutil.copytree(starter.path, shipped, ignore=shutil.ignore_patterns(".*"))
    shutil.copytree(Path(__file__).with_name("credits"), shipped, dirs_exist_ok=True)


if __name__ == "__main__":
    raise SystemExit(tyro.cli(rebuild))
