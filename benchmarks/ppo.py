"""Our PPO beside rsl-rl's on the tracking task: the wall time from nothing to the same success.

    pip install -e '.[bench]'
    python benchmarks/ppo.py [--entry forward-fast] [--seeds 0 1 2]

Both get the same robots, observations, rewards, starts and noise, with no helping wrench, on
every core. rsl-rl keeps its own defaults, with the normalised observations, the 24-step horizon
and the 512-256-128 networks that its humanoid users take. Success is the share of disturbed,
randomised robots that track the whole motion. The clock stops while that is measured.
"""

import contextlib
import io
import statistics
import time
from collections.abc import Callable
from math import inf
from types import SimpleNamespace

import torch
import tyro
from rsl_rl.env import VecEnv
from rsl_rl.runners import OnPolicyRunner
from tensordict import TensorDict
from torch import Tensor

from mocap2e1.learning.ppo import learning_threads
from mocap2e1.library import Library
from mocap2e1.refine import Demonstration
from mocap2e1.refine.coach import Coach
from mocap2e1.refine.practice import Practice
from mocap2e1.refine.reference import Reference
from mocap2e1.refine.trial import GOOD_ROBUST, robustness
from mocap2e1.sim.physics import core_count

_Contestant = tuple[Callable[[], object], Callable[[Tensor], Tensor]]
"""One round of learning, and the mean action."""

_ROUND = 24  # control steps of every robot


class _Environment(VecEnv):
    def __init__(self, practice: Practice) -> None:
        self._practice, self.num_envs = practice, practice.robots.sim.size
        self.num_actions, self.device, self.cfg = 23, "cpu", {}

    def get_observations(self) -> TensorDict:
        return _packed(self._practice.observe())

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict]:
        reward, failed, cut = self._practice.step(actions)
        return self.get_observations(), reward, failed | cut, {"time_outs": cut}


def _packed(observation: Tensor) -> TensorDict:
    return TensorDict({"policy": observation}, [len(observation)])


def _ours(coach: Coach) -> _Contestant:
    updates = _ROUND // coach.ppo.config.horizon
    return lambda: [coach.train(torch.zeros(1)) for _ in range(updates)], coach.tracker.act


def _theirs(coach: Coach) -> _Contestant:
    network = {"class_name": "MLPModel", "hidden_dims": (512, 256, 128), "obs_normalization": True}
    noise = {
        "class_name": "GaussianDistribution",
        "init_std": coach.tracker.log_std.exp()[0].item(),
    }
    settings = {
        "num_steps_per_env": _ROUND,
        "obs_groups": {"actor": ["policy"], "critic": ["policy"]},
        "algorithm": {"class_name": "PPO"},
        "actor": network | {"distribution_cfg": noise},
        "critic": dict(network),
    }
    with contextlib.redirect_stdout(io.StringIO()):
        runner = OnPolicyRunner(_Environment(coach.practice), settings)

    def learn() -> None:
        torch.set_num_threads(core_count())
        runner.learn(1)
        with torch.inference_mode():
            coach.practice.review()

    return learn, torch.no_grad()(lambda seen: runner.get_inference_policy()(_packed(seen)))


def main(entry: str = "forward-fast", seeds: tuple[int, ...] = (0,), patience: float = 4) -> None:
    """rsl-rl is stopped after `patience` times our time."""
    chosen = Library.open("starter").load(entry)
    robot, demonstration = chosen.robot, Demonstration(chosen.terrain, chosen.retargeted)
    reference = Reference(robot, [demonstration])

    def race(name: str, enter: Callable[[Coach], _Contestant], seed: int, limit: float) -> float:
        with learning_threads(seed):
            coach = Coach(robot, None)
            coach.assign([demonstration])
            (learn, act), seconds, rounds, success = enter(coach), 0.0, 0, 0.0
            while success < GOOD_ROBUST and seconds < limit:
                started = time.perf_counter()
                for _ in range(3):
                    learn()
                seconds, rounds = seconds + time.perf_counter() - started, rounds + 3
                success = robustness(SimpleNamespace(act=act), robot, reference, reference)
        steps = rounds * _ROUND * coach.practice.robots.sim.size
        print(f"{name}, seed {seed}: {success:.0%} after {seconds:.0f} s and {steps:,} steps")
        return seconds

    ratios = []
    for seed in seeds:
        ours = race("ours", _ours, seed, inf)
        ratios.append(race("rsl-rl", _theirs, seed, patience * ours) / ours)
    ratio = statistics.median(ratios)
    print(f"rsl-rl takes {'over ' * (ratio >= patience)}{ratio:.1f} times as long")


if __name__ == "__main__":
    tyro.cli(main)
