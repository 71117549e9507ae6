"""The training loop's speed beside bare physics in the same run, and its memory.

    python benchmarks/training.py [--start-from pretrained] [--device cuda --robots 16384]

Bare physics replays the loop's own states and targets in a plain batch of the same scene, once
at the loop's own mix of steps, and once at the 5 ms step of evaluation.
"""

import resource
import time
from functools import partial
from typing import NamedTuple

import numpy as np
import tyro
from mjbatch import Batch

from mocap2e1.learning.config import Device
from mocap2e1.learning.joining import joined
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.scene import scene_model
from mocap2e1.sim.device import on_device
from mocap2e1.sim.engine import SUBSTEPS, Engine
from mocap2e1.sim.physics import Simulation, core_count
from mocap2e1.train.checkpoint import restoring
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.learner import Learner
from mocap2e1.train.run import read_record
from mocap2e1.train.selection import select_entries
from mocap2e1.train.sharing import shared_out
from mocap2e1.units import DT

_WARM_UP = 15  # updates, after which episodes of every age and kind are under way


class _Moment(NamedTuple):
    qpos: np.ndarray
    qvel: np.ndarray
    ctrl: np.ndarray
    substeps: np.ndarray


def main(
    start_from: str = "pretrained",
    updates: int = 20,
    device: Device = "cpu",
    robots: int = TrainConfig.robots,
) -> None:
    helpers, config = shared_out(TrainConfig().with_robots(robots), device)
    practise = partial(_practise, start_from, config, device, updates)
    with joined(helpers, practise):
        loop, sim, moments = practise()
    peak = (1 + helpers) * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"the whole loop: {loop:.0f} steps/s with {core_count()} cores, in {peak:.1f} GB")
    with on_device(device):
        speeds = _replayed(sim, moments) if moments else {"5 ms": _held(sim)}
    for name, bare in speeds.items():
        print(f"bare physics at {name}: {bare:.0f} steps/s. The loop keeps {loop / bare:.0%}")


def _practise(
    start_from: str, config: TrainConfig, device: Device, updates: int
) -> tuple[float, Engine, list[_Moment]]:
    """Return the team's speed, and this member's robots with some of their moments."""
    entries = select_entries("starter", config)
    with on_device(device), learning_threads(0):
        learner = Learner(read_record(start_from).robot, entries, entries.trackers(), [], config)
        with restoring(start_from) as state:
            learner.load_state_dict(state)
        for _ in range(_WARM_UP):
            learner.update()
        sim, moments = learner.task.sim, []
        steps, started = learner.ppo.steps, time.perf_counter()
        for _ in range(updates):
            learner.update()
            if isinstance(sim, Simulation):
                moments.append(_Moment(*(getattr(sim, name).copy() for name in _Moment._fields)))
        return (learner.ppo.steps - steps) / (time.perf_counter() - started), sim, moments


def _held(sim: Engine, steps: int = 8) -> float:
    """Return the speed of a GPU's physics, while the robots hold the poses that they are in."""
    targets, started = sim.state.joint_pos, time.perf_counter()
    for _ in range(steps):
        sim.step(targets)
    return steps * sim.size / (time.perf_counter() - started)


def _replayed(sim: Engine, moments: list[_Moment]) -> dict[str, float]:
    batch = Batch(scene_model(sim.robot, sim.terrain), sim.size, core_count())
    all_fine = [moment._replace(substeps=np.full(sim.size, SUBSTEPS)) for moment in moments]
    return {"the loop's steps": _speed(batch, moments), "5 ms": _speed(batch, all_fine)}


def _speed(batch: Batch, moments: list[_Moment]) -> float:
    fields, started = [batch.bind(name) for name in _Moment._fields[:3]], time.perf_counter()
    for *values, substeps in moments * 3:
        for field, value in zip(fields, values, strict=True):
            field[:] = value
        batch.expand("timestep")[:] = DT / substeps
        for count in np.unique(substeps).tolist():
            batch.step(substeps == count, count)
    return 3 * len(moments) * batch.num_sims / (time.perf_counter() - started)


if __name__ == "__main__":
    tyro.cli(main)
