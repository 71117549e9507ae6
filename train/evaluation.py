"""Score a policy on a course, in physical simulation."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import binomtest

from mocap2e1.errors import UserError
from mocap2e1.exchange.mujoco import write_mujoco
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.layout import side_by_side
from mocap2e1.sim.physics import Simulation, Variation
from mocap2e1.sim.recorder import Recorder
from mocap2e1.sim.state import as_tensor
from mocap2e1.sim.strain import trunk_touches
from mocap2e1.terrain import Terrain
from mocap2e1.train.courses import COURSES
from mocap2e1.train.judging import finish_line, judge, time_limit
from mocap2e1.train.policy import Policy
from mocap2e1.train.walkers import Walkers, steer
from mocap2e1.units import FPS

_AT_ONCE = 64  # episodes


@dataclass(frozen=True)
class Score:
    course: str
    episodes: int
    successes: int
    interval: tuple[float, float]  # 95% Wilson interval of the success rate
    failures: dict[str, int]  # by cause, commonest first


class _Episode(NamedTuple):
    robot: Robot  # as randomised
    terrain: Terrain
    rollout: Rollout
    speed: float  # commanded


def evaluate(
    run: Path | str,
    course: str = "flat",
    episodes: int = 100,
    seed: int = 0,
    *,
    record: Path | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Score:
    """Run episodes with the policy's mean action. `record` gets each in the `mujoco` format."""
    if course not in COURSES:
        raise UserError(f"there is no course {course!r}. Choose from {', '.join(COURSES)}")
    if episodes < 1 or seed < 0:
        raise UserError("the episodes must be at least 1, and the seed at least 0")
    policy, rng = Policy.load(run), np.random.default_rng(seed)
    failures: Counter[str] = Counter()
    with learning_threads(seed):
        for first in range(0, episodes, _AT_ONCE):
            terrains = [COURSES[course](rng) for _ in range(min(_AT_ONCE, episodes - first))]
            for number, episode in enumerate(_play(policy, terrains, rng), first):
                if cause := judge(*episode):
                    failures[cause] += 1
                if record:
                    write_mujoco(record / f"episode_{number:04}", *episode[:3])
                if on_progress:
                    on_progress((number + 1) / episodes)
    successes = episodes - failures.total()
    low, high = binomtest(successes, episodes).proportion_ci(method="wilson")
    return Score(
        course, episodes, successes, (float(low), float(high)), dict(failures.most_common())
    )


def _play(policy: Policy, terrains: list[Terrain], rng: np.random.Generator) -> Iterator[_Episode]:
    size, everyone = len(terrains), torch.arange(len(terrains))
    starts = np.tile(standing_pose(policy.robot), (size, 1))
    yaw, speeds = np.radians(rng.uniform(-15, 15, size)), rng.uniform(0.6, 1.0, size)
    starts[:, 1], starts[:, 3], starts[:, 6] = (
        rng.uniform(-0.3, 0.3, size),
        np.cos(yaw / 2),
        np.sin(yaw / 2),
    )
    world, moved = side_by_side(
        [(t, Motion(start[None])) for t, start in zip(terrains, starts, strict=True)]
    )
    placed = np.vstack([motion.qpos for motion in moved])
    shifts = (placed - starts)[:, :3]
    finish = as_tensor(np.array([finish_line(terrain) for terrain in terrains]) + shifts[:, 0])

    sim = Simulation(policy.robot, world, size)
    sim.randomise(everyone, Variation())
    walkers = Walkers(sim)
    walkers.start(everyone, as_tensor(placed), torch.zeros(size, 29))
    recorder, command = Recorder(sim, size), as_tensor(speeds[:, None] * [1, 0, 0])
    running, length, beyond = (
        torch.ones(size, dtype=torch.bool),
        torch.ones(size, dtype=torch.long),
        torch.zeros(size),
    )
    for _ in range(time_limit(terrains[0])):
        command[:, 2] = steer(sim.state, torch.zeros(size))
        broken = walkers.step(policy(walkers.observe(command)))
        recorder.capture()
        length += running
        beyond = (beyond + 1) * (sim.state.base_pos[:, 0] > finish)
        running &= ~(broken | trunk_touches(sim.state) | (beyond > 1.5 * FPS))
        if not running.any():
            break
    for index, terrain in enumerate(terrains):
        rollout = recorder.rollout(index, int(length[index])).shifted(-shifts[index])
        yield _Episode(sim.robot_in(index), terrain, rollout, speeds[index])
