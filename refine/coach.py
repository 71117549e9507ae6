"""A tracker and its PPO training."""

from collections.abc import Sequence
from pathlib import Path

from mocap2e1.learning.config import PpoConfig
from mocap2e1.learning.networks import ActorCritic
from mocap2e1.learning.ppo import Ppo
from mocap2e1.learning.storage import half_precision, load_state, save_state
from mocap2e1.refine.observation import REFLECTION
from mocap2e1.refine.practice import Practice
from mocap2e1.refine.reference import Demonstration, Reference
from mocap2e1.robot import Robot

_ROBOTS = 256
_HIDDEN = (160, 80)
_FINE_SHARE = 0.125


class Coach:
    """Trains one tracker on whichever demonstrations it was last given."""

    def __init__(self, robot: Robot, weights: Path | None) -> None:
        self._robot = robot
        self.tracker = ActorCritic(REFLECTION, hidden=_HIDDEN, noise=0.55)
        if weights:
            self.tracker.load_state_dict(load_state(weights))
        self.ppo = Ppo(self.tracker, PpoConfig())

    def assign(self, demonstrations: Sequence[Demonstration]) -> None:
        reference = Reference(self._robot, demonstrations)
        self._practice = Practice(self._robot, reference, _ROBOTS, _FINE_SHARE)

    def train(self, most_help: float) -> float:
        """Make one update. Return how often tracking fails, per second of practice."""
        self._practice.most_help = most_help
        self.ppo.update(self.ppo.collect(self._practice))
        return self._practice.review()

    def save(self, path: Path) -> None:
        """Write weights that a `Coach` can start from."""
        save_state(path, half_precision(self.tracker))
