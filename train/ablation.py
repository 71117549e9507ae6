"""Train and score the rows of the paper's Tables III and IV, all at one budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from mocap2e1.errors import FileError, UserError
from mocap2e1.learning.config import Device
from mocap2e1.library import write_atomically
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.evaluation import Score, check_episodes, evaluate
from mocap2e1.train.presets import COMPARED_ON, IN_THE_PAPER, PRESETS, Preset
from mocap2e1.train.run import is_run, read_record
from mocap2e1.train.trainer import train

_STAGE_2 = "stage-2"  # the run that Stage 3's ablations branch from
_STAGE_3_FROM, _RAMP = 2 / 3, 4 / 30  # of the budget, as in the paper
_DISTIL, _ADVICE = 0.1, 0.6  # of the budget, at most
_OVERRUN = 1e5  # steps by which a run may pass its goal before it looks up
_UNTIL_DONE = 1e6  # minutes


def ablate(
    library: Path | str,
    folder: Path | str,
    steps: float = 20e6,
    *,
    rows: Sequence[Preset] = tuple(IN_THE_PAPER),
    episodes: int = 256,
    seed: int = 0,
    device: Device = "cpu",
    on_progress: Callable[[str, float, str], None] | None = None,
) -> Iterator[tuple[Preset, list[Score]]]:
    """Yield each row with its scores on `COMPARED_ON`. A second call goes on from the first.

    Args:
        library: A library, or `starter`.
        folder: Gets one run for each row.
        steps: What each row's policy gets in all. Its schedules shrink or stretch to fit.
        rows: The presets to compare.
        episodes: How many on each course.
        seed: Seeds training and scoring.
        device: Where to learn.
        on_progress: Called with what is being done, the share that is done, and a status.
    """
    check_episodes(episodes, seed)
    if not 0 < steps < 1e12:
        raise UserError(f"the steps must be above 0 and below 1e12, not {steps:g}")
    if unknown := set(rows) - set(IN_THE_PAPER):
        raise UserError(f"{min(unknown)!r} is no row. Choose from {', '.join(IN_THE_PAPER)}")
    folder, report = Path(folder), on_progress or (lambda task, share, status: None)

    def reach(name: str, config: TrainConfig, start_from: Path | None = None) -> Path:
        run, goal = folder / name, config.steps or steps
        if is_run(run) and read_record(run).config != config:
            raise FileError(run, "this run has another budget or seed", "Name another folder")
        if not is_run(run) or read_record(run).steps < goal:
            train(
                library,
                run,
                config,
                resume=is_run(run),
                start_from=start_from,
                device=device,
                on_progress=lambda share, record: report(f"training {name}", share, ""),
            )
        return run

    ours = at_budget(replace(PRESETS["default"], seed=seed), steps)
    shared = replace(ours, steps=_STAGE_3_FROM * steps, support=None)
    for row in rows:
        config = at_budget(replace(PRESETS[row], seed=seed), steps)
        branches = replace(config, steps=shared.steps, support=None) == shared
        run = reach(row, config, reach(_STAGE_2, shared) if branches else None)
        scores = []
        for number, course in enumerate(COMPARED_ON):
            report(f"scoring {row}", number / len(COMPARED_ON), course)
            scores.append(_score(run, course, episodes, seed))
        yield row, scores


def at_budget(config: TrainConfig, steps: float) -> TrainConfig:
    """Return settings that pass through all of their stages in this many steps."""
    support, only_copies = config.support, config.distil_steps > config.advice_steps
    distil_steps = min(config.distil_steps, _DISTIL * steps)
    if support:
        start = _STAGE_3_FROM * steps if support.start else 0
        support = replace(support, start=start, ramp=_RAMP * steps)
    return replace(
        config,
        minutes=_UNTIL_DONE,
        steps=steps,
        support=support,
        distil_steps=steps + _OVERRUN if only_copies else distil_steps,
        advice_steps=min(config.advice_steps, _ADVICE * steps),
    )


def _score(run: Path, course: str, episodes: int, seed: int) -> Score:
    """Scoring takes minutes, so the run keeps each score."""
    path = run / "scores" / f"{course}-{episodes}-at-{read_record(run).steps}.json"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, msgspec.json.encode(evaluate(run, course, episodes, seed)))
    try:
        return msgspec.json.decode(path.read_bytes(), type=Score)
    except msgspec.DecodeError as error:
        raise FileError(path, "this score is damaged", "Remove it") from error
