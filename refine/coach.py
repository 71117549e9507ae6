"""A tracker, its file, and its PPO training."""

from collections.abc import Sequence
from math import log
from pathlib import Path

import torch
from torch import Tensor

from mocap2e1.errors import FileError
from mocap2e1.exchange.arrays import npz_bytes, read_npz
from mocap2e1.learning.config import PpoConfig
from mocap2e1.learning.networks import ActorCritic
from mocap2e1.learning.ppo import Ppo
from mocap2e1.learning.storage import half_precision
from mocap2e1.refine.observation import REFLECTION
from mocap2e1.refine.practice import Practice
from mocap2e1.refine.reference import Demonstration, Reference
from mocap2e1.robot import Robot
from mocap2e1.sim.state import as_array

_ROBOTS = 256
_STIRRED_NOISE = 0.45
_HIDDEN = (160, 80)
_FINE_SHARE = 0.125  # of the robots, while they are helped; the rest take the cheap, coarse step


def load_tracker(weights: Path | None) -> ActorCritic:
    """Return the tracker in a file that `Coach.weights` gave, or an untrained one."""
    tracker = ActorCritic(REFLECTION, hidden=_HIDDEN, noise=0.55)
    if weights:
        arrays = read_npz(weights)
        try:
            tracker.load_state_dict({k: torch.tensor(v) for k, v in arrays.items()})
        except (RuntimeError, TypeError) as error:
            raise FileError(weights, "these are not a tracker's weights") from error
    return tracker


class Coach:
    """Trains one tracker on whichever demonstrations it was last given."""

    def __init__(self, robot: Robot, weights: Path | None) -> None:
        self._robot = robot
        self.tracker = load_tracker(weights)
        self.ppo = Ppo(self.tracker, PpoConfig())

    def assign(self, demonstrations: Sequence[Demonstration]) -> None:
        reference = Reference(self._robot, demonstrations)
        self.practice = Practice(self._robot, reference, _ROBOTS)

    def train(self, most_help: Tensor) -> float:
        """Make one update, with this much help, from 0 to 1, on each demonstration.

        Once all help has ended, every robot takes the fine step: a jump that was learned on the
        coarse one falls short.

        Returns:
            How often tracking fails, per second of practice.
        """
        self.practice.most_help[:] = most_help
        self.practice.robots.sim.set_fine_share(_FINE_SHARE if most_help.any() else 1)
        self.ppo.update(self.ppo.collect(self.practice))
        return self.practice.review()

    def stir(self) -> None:
        """Explore widely again. A trained tracker's noise is too small to find a new move."""
        self.tracker.log_std.data.clamp_(min=log(_STIRRED_NOISE))

    def weights(self) -> bytes:
        """Return an npz file, in half precision, that a `Coach` can start from."""
        return npz_bytes({k: as_array(v) for k, v in half_precision(self.tracker).items()})
