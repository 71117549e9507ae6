"""One update of the policy, its perception and its discriminator, and what a checkpoint keeps."""

from collections.abc import Mapping, Sequence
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
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.perception import Glimpse
from mocap2e1.train.policy import Policy
from mocap2e1.train.references import References
from mocap2e1.train.task import Lesson, Parkour
from mocap2e1.train.tuition import Tuition
from mocap2e1.units import FPS

_SURVIVAL = 0.3  # a step's reward for not having fallen
_ESTIMATOR_BATCH = 32  # robots


class Learner:
    def __init__(
        self,
        robot: Robot,
        entries: Sequence[Entry],
        trackers: Mapping[str, Path],
        courses: Sequence[Terrain],
        config: TrainConfig,
    ) -> None:
        self._config, self.trackers = config, trackers
        self.references = references = References(robot, entries, config)
        self.policy = Policy(robot, config)
        self.prior = StylePrior(references, config.style)
        self.ppo = Ppo(self.policy.model, config.ppo)
        self._estimation = Muon(self.policy.perception.parameters(), 0)
        torch.manual_seed(
            int(torch.randint(2**31, ())) + team.rank()
        )  # the same networks, other robots
        lanes = Lanes(references, courses, np.random.default_rng(int(torch.randint(2**31, ()))))
        self.task = Parkour(robot, references, lanes, self.policy.perception, config)
        self._tuition: Tuition | None = None
        self._begun = False

    def update(self) -> dict[str, float]:
        """Collect one horizon and learn from it. Return figures for the log."""
        config, task, steps = self._config, self.task, self.ppo.steps
        self._stage()
        experience = self.ppo.collect(self._tuition or task)
        lesson, task.lessons = _stacked(task.lessons), []
        windows, heads = lesson.window.flatten(0, 1), lesson.head.flatten()
        style = self.prior.discriminator.reward(windows, heads).view_as(experience.reward)
        advice = self._tuition.take_advice(self._heed) if self._tuition else None
        figures = self.ppo.update(
            self._with_returns(experience, style), advice, task.episodes.taught
        )
        self.prior.update(windows, heads)
        errors = self._fit_estimator(lesson, thorough=steps < 2 * config.distil_steps)
        team.average(task.episodes.curriculum.success)
        task.episodes.curriculum.review()
        minutes = max(task.causes.pop("steps"), 1) / FPS / 60
        causes = {cause: task.causes.pop(cause) / minutes for cause in list(task.causes)}
        return {
            "task/reward": experience.reward.mean().item(),
            "task/falls_per_minute": sum(causes.values()),
            "task/velocity_error": task.tracking_error(),
            "task/breakdowns": task.sim.breakdowns,
            "task/following": lesson.following.float().mean().item(),
            **{f"failures/{cause}": rate for cause, rate in causes.items()},
            **self._success_by_class(),
            "style/reward": style.mean().item(),
            **{f"style/{name}": score for name, score in self.prior.scores.items()},
            **{f"ppo/{name}": figure for name, figure in figures.items()},
            **{
                f"estimator/{name}": e for name, e in zip(truth.NAMES, errors.tolist(), strict=True)
            },
        }

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {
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
            self.ppo.copying_optimiser.rate = 2e-3 * min(1.03 - share, 0.7) / 0.7
        self._estimation.rate = config.perception.learning_rate / (1 + steps / 3e6) ** 0.75
        if config.support:
            self.task.alpha, self.task.beta = config.support.weights(steps)

    def _with_returns(self, experience: Experience, style: Tensor) -> Experience:
        config = self._config
        task = config.task_weight * (_SURVIVAL + experience.reward)
        total = task + self.task.beta * config.style.weight * style
        scale = (1 - config.ppo.discount) / (config.task_weight + config.style.weight)
        return experience._replace(reward=scale * total - config.failure_cost * experience.failed)

    def _fit_estimator(self, lesson: Lesson, thorough: bool) -> Tensor:
        """Learn from every robot's steps, or from a quarter of them. Return the mean errors."""
        batches = torch.randperm(self._config.robots).split(_ESTIMATOR_BATCH * (2 - thorough))
        for ids in batches if thorough else batches[: max(len(batches) // 4, 1)]:
            glimpses = Glimpse._make(field[:, ids] for field in lesson.glimpse)
            estimates = self.policy.perception.estimates(glimpses, lesson.restarted[:, ids])
            error = estimates - lesson.truth[:, ids]
            self._estimation.descend((error.square() + truth.TOLERANCE**2).sqrt().mean())
        return error.detach().abs().mean((0, 1))

    def _success_by_class(self) -> dict[str, float]:
        lanes, curriculum = self.task.lanes, self.task.episodes.curriculum
        heads, figures = self.references.head[lanes.launch], {}
        for head, name in enumerate(self._config.classes):
            for way, edges in (("up", lanes.rise > 0), ("down", lanes.rise < 0)):
                if len(edges := (edges & (lanes.piece >= 0) & (heads == head)).nonzero()[:, 0]):
                    figures[f"success/{name}_{way}"] = curriculum.success_at(edges).mean().item()
        return figures


def _stacked(lessons: Sequence[Lesson]) -> Lesson:
    *fields, glimpses = zip(*lessons, strict=True)
    glimpse = Glimpse._make(map(torch.stack, zip(*glimpses, strict=True)))
    return Lesson._make([*map(torch.stack, fields), glimpse])
