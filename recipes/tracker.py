"""Train the general tracker on every motion of a library."""

from pathlib import Path

import torch

from mocap2e1.cli.pipeline import Observer
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.library import Library, write_atomically
from mocap2e1.refine import Demonstration
from mocap2e1.refine.coach import Coach

_HELP_UNTIL = 0.5  # share of the steps
_UPDATES_PER_SAVE = 100


def train_tracker(library: Library, path: Path, steps: float, observer: Observer) -> None:
    """Train for this many more steps, from the tracker at `path` if there is one."""
    entries = [library.load(name) for name in library.names()]
    with learning_threads(seed=0):
        coach = Coach(entries[0].robot, path if path.exists() else None)
        coach.assign([Demonstration(entry.terrain, entry.retargeted) for entry in entries])
        while (share := coach.ppo.steps / steps) < 1:
            most_help = torch.tensor(max(1 - share / _HELP_UNTIL, 0))
            rate = sum(coach.train(most_help) for _ in range(_UPDATES_PER_SAVE)) / _UPDATES_PER_SAVE
            observer.progress("training the tracker", share, f"{rate:.3f} failures a second")
            write_atomically(path, coach.weights())
