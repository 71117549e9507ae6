"""The training loop, with its logs and checkpoints. In a team, the first process keeps those."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from math import inf
from pathlib import Path
from statistics import fmean

import torch
from torch.utils.tensorboard import SummaryWriter

from mocap2e1.learning import team
from mocap2e1.learning.storage import save_state
from mocap2e1.train.learner import Learner
from mocap2e1.train.run import CHECKPOINT, RunRecord, write_record

Progress = Callable[[float, RunRecord], None]
"""Takes the share of the time that is spent, and the run so far."""

_UPDATES_PER_LOG = 10
_CHECKPOINT_EVERY = 60  # s


def learn(learner: Learner, run: Path, record: RunRecord, report: Progress) -> RunRecord:
    """Update until the record's minutes are up or its steps are reached."""
    leads, config = team.rank() == 0, record.config

    def save() -> float:
        if leads:
            save_state(run / CHECKPOINT, learner.state_dict())
            write_record(run, replace(record, steps=learner.ppo.steps))
        return time.monotonic()

    started = saved = save()
    earlier_minutes, share = record.minutes, 0.0
    with ExitStack() as stack:
        log = leads and stack.enter_context(
            SummaryWriter(str(run), purge_step=learner.ppo.steps + 1)
        )
        try:
            while share < 1:
                figures = _mean([learner.update() for _ in range(_UPDATES_PER_LOG)])
                minutes, steps = (time.monotonic() - started) / 60, learner.ppo.steps
                share = max(minutes / config.minutes, steps / (config.steps or inf))
                share = min(team.average(torch.tensor(share)).item(), 1)
                record = replace(
                    record, steps=steps, minutes=earlier_minutes + minutes, figures=figures
                )
                if log:
                    for name, figure in figures.items():
                        log.add_scalar(name, figure, steps)
                    report(share, record)
                if time.monotonic() - saved > _CHECKPOINT_EVERY:
                    saved = save()
        except KeyboardInterrupt:
            save()
            raise
    save()
    return record


def _mean(updates: list[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(u[name] for u in updates if name in u) for name in updates[-1]}
