"""One update of the policy and its discriminator, and the state that a checkpoint keeps."""

from collections.abc import Sequence
from typing import Any

import torch

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.learning.ppo import Ppo
from mocap2e1.library import Entry
from mocap2e1.robot import Robot
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.discriminator import StylePrior
from mocap2e1.train.references import References
from mocap2e1.train.task import Locomotion, privileged
from mocap2e1.train.walkers import SENSED
from mocap2e1.units import FPS

_SURVIVAL = 0.3  # a step's reward for not having fallen
_VALUE_SCALE = 0.04  # keeps returns near 1


def new_policy(config: TrainConfig) -> ActorCritic:
    return ActorCritic(SENSED, privileged(config), hidden=config.hidden, noise=0.5)


class Learner:
    def __init__(self, robot: Robot, entries: Sequence[Entry], config: TrainConfig) -> None:
        references = References(robot, entries, config)
        self._config = config
        self.task = Locomotion(robot, references, config)
        self.prior = StylePrior(references, config.style)
        self.ppo = Ppo(new_policy(config), config.ppo)

    def update(self) -> dict[str, float]:
        """Collect one horizon and learn from it. Return figures for the log."""
        experience = self.ppo.collect(self.task)
        windows = self.task.take_windows().flatten(0, 1)
        heads = self.task.head.repeat(len(experience.reward))
        style = self.prior.discriminator.reward(windows, heads).view_as(experience.reward)
        total = (_SURVIVAL + experience.reward + self._config.style.weight * style).clamp(min=0)
        figures = self.ppo.update(experience._replace(reward=_VALUE_SCALE * total))
        self.prior.update(windows, heads)
        by_class = {
            f"style/{self._config.classes[head]}": style[:, self.task.head == head].mean().item()
            for head in torch.unique(self.task.head)
        }
        return {
            "task/reward": experience.reward.mean().item(),
            "task/falls_per_minute": 60 * FPS * experience.failed.float().mean().item(),
            "task/velocity_error": self.task.tracking_error(),
            "task/breakdowns": self.task.sim.breakdowns,
            "style/reward": style.mean().item(),
            **by_class,
            **{f"style/{name}": score for name, score in self.prior.scores.items()},
            **{f"ppo/{name}": figure for name, figure in figures.items()},
        }

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {
            "ppo": self.ppo,
            "discriminator": self.prior.discriminator,
            "discriminator_optimiser": self.prior.optimiser,
        }
