"""The velocities that robots are told to go at in training."""

import torch
from torch import Tensor

from mocap2e1.sim import rotations
from mocap2e1.sim.state import State
from mocap2e1.train.walkers import steer

_SPANS = torch.tensor(  # of forward, left and turning speeds
    [
        [[0.2, 0, 0], [1.25, 0, 0]],  # ahead, on a held heading
        [[0, 0, 0], [0, 0, 0]],
        [[-0.7, 0, 0], [-0.2, 0, 0]],
        [[0, -0.4, 0], [0, 0.4, 0]],
        [[0, 0, -1.0], [0, 0, 1.0]],
        [[-0.5, -0.3, -0.8], [1.0, 0.3, 0.8]],
    ]
)
_ODDS = torch.tensor([0.14, 0.12, 0.12, 0.22, 0.22, 0.18])
_CROSSING_SPEEDS = (0.5, 1.1)


class Commands:
    """`value` holds forward, left and turning speeds. The last may come from a held heading."""

    def __init__(self, size: int) -> None:
        self.value = torch.zeros(size, 3)
        self._heading = torch.full((size,), torch.nan)
        self.memory = [self.value, self._heading]

    def fix(self, ids: Tensor, value: Tensor) -> None:
        self.value[ids], self._heading[ids] = value, torch.nan

    def roam(self, ids: Tensor, state: State) -> None:
        """Command anything that open ground allows."""
        kind = _ODDS.multinomial(max(len(ids), 1), replacement=True)[: len(ids)]
        self.value[ids] = _SPANS[kind, 0].lerp(_SPANS[kind, 1], torch.rand(len(ids), 3))
        heading = rotations.yaw(state.base_quat[ids]) + 0.4 * torch.randn(len(ids))
        self._heading[ids] = torch.where(kind == 0, heading, torch.nan)

    def onwards(self, ids: Tensor) -> None:
        """Command a walk along the lanes, not always squarely."""
        self.value[ids] = torch.empty(len(ids), 1).uniform_(*_CROSSING_SPEEDS) * torch.eye(3)[0]
        self._heading[ids] = 0.25 * torch.randn(len(ids)) * torch.rand(len(ids)) ** 3

    def hold_headings(self, state: State) -> None:
        turn = steer(state, self._heading)
        self.value[:, 2] = torch.where(turn.isnan(), self.value[:, 2], turn)
