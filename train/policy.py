"""A policy: perception, and the actor that it feeds."""

from pathlib import Path

import torch
from torch import Tensor, nn

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.robot import Robot
from mocap2e1.train.checkpoint import restoring
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.perception import Perception, sensed
from mocap2e1.train.run import read_record
from mocap2e1.train.task import privileged


class Policy(nn.Module):
    def __init__(self, robot: Robot, config: TrainConfig) -> None:
        super().__init__()
        self.robot = robot
        self.perception = Perception(robot, config.perception)
        self.model = ActorCritic(
            sensed(config.perception),
            privileged(config),
            hidden=config.hidden,
            critic_hidden=config.critic_hidden,
            experts=config.experts,
            noise=config.noise,
        )

    @classmethod
    def load(cls, run: Path | str) -> "Policy":
        record = read_record(run)
        policy = cls(record.robot, record.config)
        with restoring(run) as state:
            policy.load_state_dict(state["average"])
        return policy

    def approach(self, other: "Policy", share: float) -> None:
        """Move the weights and the normaliser a share of the way to another's."""
        goals = other.state_dict()
        for name, values in self.state_dict().items():
            values.lerp_(goals[name], share)

    def forward(self, sensed: Tensor) -> Tensor:
        """Return the mean action for `Walkers.observe`, with nothing privileged filled in."""
        missing = len(self.model.normaliser.mean) - sensed.shape[1]
        return self.model.act(torch.nn.functional.pad(sensed, (0, missing)))
