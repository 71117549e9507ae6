"""A trained policy, loaded from its run."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.learning.storage import load_state
from mocap2e1.robot import Robot
from mocap2e1.train.learner import new_policy
from mocap2e1.train.run import CHECKPOINT, read_record


@dataclass(frozen=True)
class Policy:
    robot: Robot
    model: ActorCritic

    @classmethod
    def load(cls, run: Path | str) -> "Policy":
        record = read_record(Path(run))
        weights = load_state(Path(run) / CHECKPOINT)["ppo"]["model"]
        model = new_policy(record.config)
        model.load_state_dict(weights)
        return cls(record.robot, model)

    def __call__(self, sensed: Tensor) -> Tensor:
        """Return the mean action for `Walkers.observe`, with nothing privileged filled in."""
        missing = len(self.model.normaliser.mean) - sensed.shape[1]
        return self.model.act(torch.nn.functional.pad(sensed, (0, missing)))
