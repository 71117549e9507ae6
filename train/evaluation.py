"""Score a policy on a course, in physical simulation."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from mocap2e1.errors import UserError
from mocap2e1.exchange.mujoco import write_mujoco
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.robot.description import Limits
from mocap2e1.train.courses import course_named
from mocap2e1.train.judging import judge
from mocap2e1.train.playing import Episode, play
from mocap2e1.train.policy import Policy

_AT_ONCE = 64  # episodes


@dataclass(frozen=True)
class Score:
    course: str
    episodes: int
    successes: int
    interval: tuple[float, float]  # 95% Wilson interval of the success rate
    failures: dict[str, int]  # by cause, commonest first


def check_episodes(episodes: int, seed: int) -> None:
    if episodes < 1 or seed < 0:
        raise UserError("the episodes must be at least 1, and the seed at least 0")


def evaluate(
    run: Path | str,
    course: Path | str = "flat",
    episodes: int = 100,
    seed: int = 0,
    *,
    limits: Limits = "highest",
    record: Path | None = None,
    on_episode: Callable[[Episode, str | None], None] | None = None,
) -> Score:
    """Run episodes with the policy's mean action.

    Args:
        run: A run's folder, or `pretrained`.
        course: A course's name, a course file or a mesh.
        episodes: How many.
        seed: Seeds the courses, the starts and the robots.
        limits: `training` holds the run's robot to the vendor's cautious figures.
        record: A folder that gets each episode in the `mujoco` format.
        on_episode: Called with each episode, and its cause of failure if it has one.
    """
    drawn = course_named(course)
    check_episodes(episodes, seed)
    policy, rng = Policy.load(run), np.random.default_rng(seed)
    robot = policy.robot.with_training_limits() if limits == "training" else policy.robot
    failures: Counter[str] = Counter()
    with learning_threads(seed):
        for first in range(0, episodes, _AT_ONCE):
            count = min(_AT_ONCE, episodes - first)
            terrains = [drawn.terrain(rng) for _ in range(count)]
            commands = np.array([drawn.command(rng) for _ in range(count)])
            for number, episode in enumerate(play(policy, robot, terrains, commands, rng), first):
                if cause := judge(*episode):
                    failures[cause] += 1
                if record:
                    write_mujoco(record / f"episode_{number:04}", *episode[:3])
                if on_episode:
                    on_episode(episode, cause)
    successes = episodes - failures.total()
    low, high = binomtest(successes, episodes).proportion_ci(method="wilson")
    interval = float(low), float(high)
    return Score(str(course), episodes, successes, interval, dict(failures.most_common()))
