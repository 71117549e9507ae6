"""Train a policy on a library, in a folder that it can be resumed from."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout
from torch.utils.tensorboard import SummaryWriter

from mocap2e1.errors import FileError, UserError
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.learning.storage import load_state, save_state
from mocap2e1.library import Entry
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.evaluation import evaluate
from mocap2e1.train.learner import Learner
from mocap2e1.train.run import (
    CHECKPOINT,
    EPISODES,
    VERSION,
    RunRecord,
    is_run,
    read_record,
    write_record,
)
from mocap2e1.train.selection import select_entries

Progress = Callable[[float, RunRecord], None]
"""Takes the share of the time that is spent, and the run so far."""

_UPDATES_PER_LOG = 10
_CHECKPOINT_EVERY = 60  # s


def train(
    library: Path | str,
    run: Path | str,
    config: TrainConfig | None = None,
    *,
    resume: bool = False,
    on_progress: Progress | None = None,
) -> RunRecord:
    """Train for `config.minutes`, and leave a checkpoint, logs and a few episodes in `run`.

    With `resume`, go on from the run's checkpoint for that long again, under its own settings.
    """
    run, config = Path(run), config or TrainConfig()
    if not config.minutes > 0:
        raise UserError(f"the minutes to train must be above 0, not {config.minutes}")
    earlier = read_record(run) if resume else None
    if earlier:
        config = replace(earlier.config, minutes=config.minutes)
    elif is_run(run):
        raise FileError(run, "this holds a run already", "Add --resume, or name another folder")
    elif run.exists() and (not run.is_dir() or any(run.glob("[!.]*"))):
        raise FileError(run, "this is not an empty folder", "Name another one")
    entries = select_entries(library, config)
    record = earlier or RunRecord(VERSION, config, entries[0].robot, {})
    record = replace(record, config=config, references=_names_by_class(entries))

    with _sole_use(run), learning_threads(config.seed + record.steps):
        learner = Learner(record.robot, entries, config)
        if earlier:
            learner.load_state_dict(load_state(run / CHECKPOINT))
        record = _learn(learner, run, record, on_progress or (lambda share, record: None))
        evaluate(run, "flat", episodes=2, record=run / EPISODES)
    return record


def _learn(learner: Learner, run: Path, record: RunRecord, report: Progress) -> RunRecord:
    def save() -> None:
        save_state(run / CHECKPOINT, learner.state_dict())
        write_record(run, record)

    save()
    started = saved = time.monotonic()
    earlier_minutes, share = record.minutes, 0.0
    with SummaryWriter(str(run), purge_step=learner.ppo.steps + 1) as log:
        try:
            while share < 1:
                updates = [learner.update() for _ in range(_UPDATES_PER_LOG)]
                figures = {
                    name: sum(u[name] for u in updates) / len(updates) for name in updates[0]
                }
                for name, figure in figures.items():
                    log.add_scalar(name, figure, learner.ppo.steps)
                minutes = (time.monotonic() - started) / 60
                share = min(minutes / record.config.minutes, 1)
                record = replace(
                    record,
                    steps=learner.ppo.steps,
                    minutes=earlier_minutes + minutes,
                    figures=figures,
                )
                report(share, record)
                if time.monotonic() - saved > _CHECKPOINT_EVERY:
                    save()
                    saved = time.monotonic()
        except KeyboardInterrupt:
            record = replace(record, steps=learner.ppo.steps)
            save()
            raise
    save()
    return record


@contextmanager
def _sole_use(run: Path) -> Iterator[None]:
    run.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run / ".lock").acquire(timeout=0)
    except Timeout:
        raise FileError(run, "another process is training this run") from None
    with lock:
        yield


def _names_by_class(entries: list[Entry]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for entry in entries:
        names.setdefault(entry.terrain_class, []).append(entry.name)
    return names
