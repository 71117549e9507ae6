"""The task's reward: go as commanded, and spare the hardware."""

import torch
from torch import Tensor

from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.sim import rotations
from mocap2e1.sim.state import State
from mocap2e1.sim.strain import Strain, trunk_touches

_FEET = link_ids(*FEET)
_LOWEST_BASE = 0.45  # m above flat ground


def velocity(state: State) -> Tensor:
    """Return (N, 3) forward, left and turning speeds, as commands give them."""
    planar = rotations.in_heading_axes(state.base_quat, state.link_lin_vel[:, :1])[:, 0, :2]
    return torch.cat([planar, state.link_ang_vel[:, 0, 2:]], dim=1)


def obedience(mean_velocity: Tensor, command: Tensor) -> Tensor:
    """Return (N,) rewards in [0, 1]: 1 at the commanded velocity."""
    error = mean_velocity - command
    return 0.7 * (error[:, :2].norm(dim=-1) / -0.4).exp() + 0.3 * (error[:, 2].abs() / -0.4).exp()


def roughness(state: State, action_change: Tensor, strain: Strain) -> Tensor:
    """Return (N,) costs of trembling, sliding, stamping and working the motors too hard."""
    slip = state.link_lin_vel[:, _FEET, :2].norm(dim=-1) * (state.load[:, _FEET] > 20)
    return 0.15 * action_change.square().mean(-1) + 0.1 * slip.sum(-1) + strain.cost(state)


def has_fallen(state: State, on_flat: Tensor) -> Tensor:
    """On flat ground, sinking or tipping far is a fall already. A climb may do either."""
    upright = rotations.matrix(state.base_quat)[:, 2, 2]
    down = (state.base_pos[:, 2] < _LOWEST_BASE) | (upright < 0.5)
    return trunk_touches(state) | (on_flat & down)
