"""How fast each robot should be going, how fast it is, and whether it has stalled."""

import torch
from torch import Tensor

from mocap2e1.sim.state import State
from mocap2e1.train.episodes import Episodes
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.rewards import velocity
from mocap2e1.train.walkers import steer

_ERROR_SMOOTHING = 0.055  # any quicker, and standing would pay better than a sidestep that sways
_RATE_SMOOTHING = 0.15
_PATIENCE = 70  # steps that a robot may fall behind by
_APPROACH = 0.9  # m before the place of a move


class Pace:
    """`error` is a free robot's velocity less the wanted one, averaged over about a stride.

    `rate` is in frames of the reference for each step, and `lag` is 1 once patience is out.
    """

    def __init__(self, size: int) -> None:
        self.error, self.rate, self.lag = torch.zeros(size, 3), torch.ones(size), torch.zeros(size)
        self.memory = [self.error, self.rate, self.lag]

    def restart(self, ids: Tensor) -> None:
        self.error[ids], self.rate[ids], self.lag[ids] = 0, 1, 0

    def update(self, state: State, wanted: Tensor, frames: Tensor, episodes: Episodes) -> None:
        """Take in a step of so many `frames`. A free robot lags only if it is urged to go on."""
        following, going = episodes.guide.following, velocity(state)
        self.error.lerp_(going - wanted, _ERROR_SMOOTHING).mul_(~following[:, None])
        self.rate.lerp_(torch.where(following, frames, 1.0), _RATE_SMOOTHING)
        idle = episodes.urged & (going[:, 0] < 0.1)
        self.lag.add_(torch.where(following, 1 - frames, torch.where(idle, 1, -1)) / _PATIENCE)
        self.lag.relu_()

    @property
    def dawdling(self) -> Tensor:
        """From 0, for a robot that keeps up with its reference, to 1 for one that has stopped."""
        return (1 - self.rate / 0.7).relu()


def wanted_velocity(state: State, episodes: Episodes, lanes: Lanes) -> Tensor:
    """Return the command or, just before a move, a slow and square approach to its place."""
    (x, y, _), command, edge = state.base_pos.T, episodes.commands.value, episodes.guide.edge
    gap = lanes.launch_x[edge] - x
    approach = [
        torch.minimum(command[:, 0], 0.15 + 1.5 * gap),
        (2 * lanes.side_step(edge, y)).clamp(-0.35, 0.35),
        (2 * steer(state, 0 * x)).clamp(-0.8, 0.8),
    ]
    close = (gap < _APPROACH) & episodes.urged
    return torch.where(close[:, None], torch.stack(approach, dim=1), command)
