"""One update of the policy, its perception and its discriminator, and what a checkpoint keeps."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mocap2e1.learning import team
from mocap2e1.learning.optimiser import Muon
from mocap2e1.learning.ppo import Experience, Ppo
from mocap2e1.library import Entry
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.train import truth
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.discriminator import StylePrior
from mocap2e1.train.figures import success_by_class, take_failure_rates, task_figures
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.perception import Glimpse
from mocap2e1.train.policy import Policy
from mocap2e1.train.references import References
from mocap2e1.train.task import Lesson, Parkour
from mocap2e1.train.trim import trimmed
from mocap2e1.train.tuition import Tuition

_SURVIVAL = 0.3  # a step's reward for not having fallen
_COPYING_RATE = 2e-3
_ESTIMATOR_SETTLES = 3e6  # steps, over which its learning rate begins to fall
_AVERAGED_SHARE, _AVERAGED_UPDATES = 0.03, 200  # of the run, and at most
_ESTIMATOR_BATCH, _MOST_BATCHES = 32, 24  # robots at least; in a pass over all of them
_APPROACH_ODDS = 20


class Learner:
    """`policy` explores and learns. Its recent `average` is steadier, and is what a run gives."""

    def __init__(
        self,
        robot: Robot,
        entries: Iterable[Entry],
        trackers: Mapping[str, Path],
        courses: Sequence[Terrain],
        config: TrainConfig,
    ) -> None:
        self._config, self.trackers = config, trackers
        self.references = references = References(robot, entries, config)
        self.policy = Policy(robot, config)
        self.average = deepcopy(self.policy)
        self.prior = StylePrior(references, config.style)
        self.ppo = Ppo(self.policy.model, config.ppo)
        self._estimation = Muon(self.policy.perception.parameters(), 0)
        # A team starts from the same networks, and then each member goes its own way.
        torch.manual_seed(int(torch.randint(2**31, ())) + team.rank())
        lanes = Lanes(references, courses, np.random.default_rng(int(torch.randint(2**31, ()))))
        self.task = Parkour(robot, references, lanes, self.policy.perception, config)
        self._tuition: Tuition | None = None
        self._begun, self._heed, self._failure_cost = False, 0.0, 0.0

    def update(self) -> dict[str, float]:
        """Collect one horizon and learn from it. Return figures for the log."""
        config, task, steps = self._config, self.task, self.ppo.steps
        self._stage()
        experience = self.ppo.collect(self._tuition or task)
        lesson, task.lessons = _stacked(task.lessons), []
        windows, heads = lesson.window.flatten(0, 1), lesson.head.flatten()
        style = self.prior.discriminator.reward(windows, heads).view_as(experience.reward)
        advice = None
        if self._tuition:
            advice = self._tuition.take_advice(self._heed)
        elif config.trim and steps >= config.advice_steps:
            trim = config.trim * config.advice_steps / self.ppo.steps
            advice = trimmed(self.policy.model, experience, lesson.error, trim)
        figures = self.ppo.update(
            self._with_returns(experience, style), advice, task.episodes.taught
        )
        self.prior.update(windows, heads)
        errors = self._fit_estimator(lesson, thorough=steps < 2 * config.distil_steps)
        span = _AVERAGED_SHARE * self.ppo.steps / (self.ppo.steps - steps)
        self.average.approach(self.policy, 1 / min(max(span, 1), _AVERAGED_UPDATES))
        team.average(task.episodes.curriculum.success)
        task.episodes.curriculum.review()
        groups = {
            "task": {"reward": experience.reward.mean().item(), **task_figures(task)},
            "failures": take_failure_rates(task),
            "success": success_by_class(task, self.references, config.classes),
            "style": {"reward": style.mean().item(), **self.prior.scores},
            "ppo": figures,
            "estimator": dict(zip(truth.NAMES, errors.tolist(), strict=True)),
        }
        return {f"{group}/{k}": v for group, named in groups.items() for k, v in named.items()}

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {
            "average": self.average,
            "ppo": self.ppo,
            "perception": self.policy.perception,
            "perception_optimiser": self._estimation,
            "discriminator": self.prior.discriminator,
            "discriminator_optimiser": self.prior.optimiser,
            "curriculum": self.task.episodes.curriculum,
        }

    def _stage(self) -> None:
        """Set the schedules for the next horizon."""
        config, steps, episodes = self._config, self.ppo.steps, self.task.episodes
        taught = steps < config.distil_steps
        if not self._begun or taught != episodes.taught:
            self.task.begin(taught)
            self._begun, self._tuition = True, None
        self._heed = 1 if taught else config.advice * max(1 - steps / config.advice_steps, 0)
        if not self._heed:
            self._tuition = None
        else:
            self._tuition = self._tuition or Tuition(self.task, self.references, self.trackers)
            share = steps / config.distil_steps if taught else 1
            self.ppo.copying_optimiser.rate = _COPYING_RATE * min(1.03 - share, 0.7) / 0.7
        self._estimation.rate = config.perception.learning_rate / (1 + steps / _ESTIMATOR_SETTLES)
        episodes.drills, self._failure_cost = config.demands(steps)
        if config.support:
            self.task.alpha, self.task.beta = config.support.weights(steps)

    def _with_returns(self, experience: Experience, style: Tensor) -> Experience:
        config = self._config
        task = config.task_weight * (_SURVIVAL + experience.reward)
        total = task + self.task.beta * config.style.weight * style
        scale = (1 - config.ppo.discount) / (config.task_weight + config.style.weight)
        return experience._replace(reward=scale * total - self._failure_cost * experience.failed)

    def _fit_estimator(self, lesson: Lesson, thorough: bool) -> Tensor:
        """Learn from every robot's steps, or from a third of them. Return the mean errors.

        Few robots are walking up to an edge, but those have the most to learn from the camera.
        """
        robots = self._config.robots
        odds = 1.0 + _APPROACH_ODDS * truth.is_approaching(lesson.truth).any(dim=0)
        chosen = odds.multinomial(robots if thorough else max(robots // 3, 1))
        size = max(_ESTIMATOR_BATCH * (2 - thorough), robots // _MOST_BATCHES)
        for ids in chosen[torch.randperm(len(chosen))].chunk(max(len(chosen) // size, 1)):
            glimpses = Glimpse._make(field[:, ids] for field in lesson.glimpse)
            estimates = self.policy.perception.estimates(glimpses, lesson.restarted[:, ids])
            error = estimates - lesson.truth[:, ids]
            self._estimation.descend((error.square() + truth.TOLERANCE**2).sqrt().mean())
        return error.detach().abs().mean((0, 1))


def _stacked(lessons: Sequence[Lesson]) -> Lesson:
    *fields, glimpses = zip(*lessons, strict=True)
    glimpse = Glimpse._make(map(torch.stack, zip(*glimpses, strict=True)))
    return Lesson._make([*map(torch.stack, fields), glimpse])
