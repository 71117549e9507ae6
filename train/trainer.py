"""Train a policy on a library, in a folder that it can be resumed from."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from mocap2e1.errors import FileError, UserError
from mocap2e1.learning import team
from mocap2e1.learning.config import Device
from mocap2e1.learning.joining import joined
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.sim.device import check_device, on_device
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train.checkpoint import restoring
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.evaluation import evaluate
from mocap2e1.train.learner import Learner
from mocap2e1.train.loop import Progress, learn
from mocap2e1.train.own_course import read_course
from mocap2e1.train.run import (
    EPISODES,
    PRETRAINED,
    VERSION,
    RunRecord,
    is_run,
    read_record,
    resolve,
)
from mocap2e1.train.selection import Selection, select_entries
from mocap2e1.train.sharing import shared_out

_MOST_ROBOTS = 65_536
_LOCK = ".lock"


def train(
    library: Path | str,
    run: Path | str,
    config: TrainConfig | None = None,
    *,
    resume: bool = False,
    start_from: Path | str | None = None,
    courses: Sequence[Path | str] = (),
    device: Device = "cpu",
    on_progress: Progress | None = None,
) -> RunRecord:
    """Train for `config.minutes`, and leave a checkpoint, logs and a few episodes in `run`.

    Args:
        library: A library, or `starter`.
        run: The run's folder.
        config: The settings. A run that goes on from another keeps that one's networks.
        resume: Go on from the run's checkpoint for that long again, under its own settings.
        start_from: Another run, or `pretrained`, to fine-tune.
        courses: Course files or meshes, which get half of the practice.
        device: Where to learn. A run may go on from another device's checkpoint.
        on_progress: Called with the share of the time that is spent, and the run so far.
    """
    run, config = Path(run), config or TrainConfig()
    if not config.minutes > 0:
        raise UserError(f"the minutes to train must be above 0, not {config.minutes}")
    if not 2 <= config.robots <= _MOST_ROBOTS:
        raise UserError(f"the robots must number 2 to {_MOST_ROBOTS:,}, not {config.robots}")
    check_device(device)
    source = run if resume and (is_run(run) or not start_from) else start_from
    earlier = read_record(source) if source else None
    _check_folder(run, resuming=source == run and resume)
    if earlier:
        own = earlier.config if resume and source == run else _with_networks(config, earlier.config)
        config = replace(own, minutes=config.minutes, steps=config.steps)
    entries = select_entries(library, config)
    record = earlier or RunRecord(VERSION, config, entries.robot, {})
    corners = [[s.vertices.tolist() for s in read_course(path).solids] for path in courses]
    record = replace(
        record,
        config=config,
        robot=entries.robot,
        references=entries.names_by_class(),
        courses=corners or record.courses,
    )
    helpers, each = shared_out(config, device)
    practise = partial(_practise, run, record, each, entries, source, device)
    with ExitStack() as lock:
        with joined(helpers, practise):
            if leads := team.rank() == 0:
                lock.enter_context(_sole_use(run))
            record = practise(on_progress)
        if leads:
            crossed = [name for name in ("high", "mid", "low") if name in record.references]
            evaluate(run, [*crossed, "flat"][0], episodes=2, record=run / EPISODES)
    return record


def _practise(
    run: Path,
    record: RunRecord,
    config: TrainConfig,
    entries: Selection,
    source: Path | str | None,
    device: Device,
    on_progress: Progress | None = None,
) -> RunRecord:
    """Do one member's part of the training."""
    terrains = [Terrain(tuple(Solid(np.array(s)) for s in course)) for course in record.courses]
    with on_device(device), learning_threads(config.seed + record.steps):
        learner = Learner(record.robot, entries, entries.trackers(), terrains, config)
        if source:
            with restoring(source) as state:
                learner.load_state_dict(state)
        return learn(learner, run, record, on_progress or (lambda share, record: None))


def _check_folder(run: Path, resuming: bool) -> None:
    if resolve(run) == PRETRAINED:
        remedy = "Name another folder, and add --start-from pretrained"
        raise FileError(run, "this names the shipped policy, which is read-only", remedy)
    if is_run(run) and not resuming:
        raise FileError(run, "this holds a run already", "Add --resume, or name another folder")
    if not resuming and run.exists() and (not run.is_dir() or any(run.glob("[!.]*"))):
        raise FileError(run, "this is not an empty folder", "Name another one")


def _with_networks(config: TrainConfig, source: TrainConfig) -> TrainConfig:
    """Return the settings, with all that shapes a network taken from `source`."""
    shape = {name: getattr(source.style, name) for name in ("window", "scan_stride", "hidden")}
    names = ("classes", "experts", "hidden", "critic_hidden", "perception")
    kept = {name: getattr(source, name) for name in names}
    return replace(config, style=replace(config.style, **shape), **kept)


@contextmanager
def _sole_use(run: Path) -> Iterator[None]:
    """Lock the run's folder. A new one is removed again if nothing came to be in it."""
    is_new = not run.exists()
    run.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run / _LOCK).acquire(timeout=0)
    except Timeout:
        raise FileError(run, "another process is training this run") from None
    try:
        with lock:
            yield
    finally:
        if is_new and set(run.iterdir()) <= {run / _LOCK}:
            (run / _LOCK).unlink(missing_ok=True)
            run.rmdir()
