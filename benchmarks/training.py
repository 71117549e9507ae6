"""The training loop's speed beside bare physics in the same run, and its memory.

    python benchmarks/training.py [--start-from pretrained]

Bare physics replays the loop's own states and targets in a plain batch of the same scene, once
at the loop's own mix of steps, and once at the 5 ms step of evaluation.
"""

import resource
import time
from typing import NamedTuple

import numpy as np
import tyro
from mjbatch import Batch

from mocap2e1.learning.ppo import learning_threads
from mocap2e1.scene import TIMESTEP, scene_model
from mocap2e1.sim.physics import core_count
from mocap2e1.train.checkpoint import restoring
from mocap2e1.train.learner import Learner
from mocap2e1.train.run import read_record
from mocap2e1.train.selection import select_entries
from mocap2e1.units import DT


class _Moment(NamedTuple):
    qpos: np.ndarray
    qvel: np.ndarray
    ctrl: np.ndarray
    fine: np.ndarray


def main(start_from: str = "pretrained", updates: int = 20) -> None:
    record = read_record(start_from)
    entries, trackers = select_entries("starter", record.config)
    with learning_threads(0):
        learner = Learner(record.robot, entries, trackers, [], record.config)
        with restoring(start_from) as state:
            learner.load_state_dict(state)
        for _ in range(5):
            learner.update()
        sim, moments = learner.task.sim, []
        steps, started = learner.ppo.steps, time.perf_counter()
        for _ in range(updates):
            learner.update()
            moments.append(_Moment(*(a.copy() for a in (sim.qpos, sim.qvel, sim.ctrl, sim.fine))))
        loop = (learner.ppo.steps - steps) / (time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"the whole loop: {loop:.0f} steps/s on {core_count()} cores, in {peak:.1f} GB")
    batch = Batch(scene_model(record.robot, sim.terrain), sim.size, core_count())
    all_fine = [moment._replace(fine=np.ones(sim.size, bool)) for moment in moments]
    for name, replayed in (("the loop's steps", moments), ("5 ms", all_fine)):
        bare = _speed(batch, replayed)
        print(
            f"bare physics at {name}: {bare:.0f} steps/s, of which the loop keeps {loop / bare:.0%}"
        )


def _speed(batch: Batch, moments: list[_Moment]) -> float:
    fields, started = [batch.bind(name) for name in _Moment._fields[:3]], time.perf_counter()
    for *values, fine in moments * 3:
        for field, value in zip(fields, values, strict=True):
            field[:] = value
        for group, timestep in ((fine, TIMESTEP), (~fine, 2 * TIMESTEP)):
            batch.expand("timestep")[group] = timestep
            if group.any():
                batch.step(group, round(DT / timestep))
    return 3 * len(moments) * batch.num_sims / (time.perf_counter() - started)


if __name__ == "__main__":
    tyro.cli(main)
