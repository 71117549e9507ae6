"""The task's reward: go as commanded, and spare the hardware."""

import torch
from torch import Tensor

from mocap2e1.measures.physical import OVERSPEED_PEAK
from mocap2e1.robot.names import FEET, JOINT_NAMES, link_ids
from mocap2e1.sim import rotations
from mocap2e1.sim.state import State
from mocap2e1.sim.strain import Strain

_FEET = link_ids(*FEET)
# Of the speed limits. A knee nears its top speed steadily, but an ankle snaps when it is unloaded.
_EASY = torch.tensor([1.33 if "knee" in name else 1.1 for name in JOINT_NAMES])
_LOWEST_BASE = 0.45  # m above the ground


def velocity(state: State) -> Tensor:
    """Return (N, 3) forward, left and turning speeds, as commands give them."""
    planar = rotations.in_heading_axes(state.base_quat, state.link_lin_vel[:, :1])[:, 0, :2]
    return torch.cat([planar, state.link_ang_vel[:, 0, 2:]], dim=1)


def obedience(error: Tensor) -> Tensor:
    """Return (N,) rewards for (N, 3) errors of velocity: 1 for none."""
    return (1 - 1.8 * error[:, :2].norm(dim=-1) - 0.8 * error[:, 2].abs()).clamp(min=-0.3)


def restlessness(state: State, command: Tensor) -> Tensor:
    """Return (N,) costs of lifting a foot while told to stand."""
    return 0.3 * (~state.touching[:, _FEET]).sum(1) * (command.abs().sum(1) < 0.03)


def roughness(state: State, action_change: Tensor, strain: Strain) -> Tensor:
    """Return (N,) costs of trembling, sliding, stamping and working the motors too hard.

    The cost of a change levels off, since a jump needs sudden ones.
    """
    slip = state.link_lin_vel[:, _FEET, :2].norm(dim=-1) * (state.load[:, _FEET] > 20)
    trembling = action_change.square().clamp(max=1.5).mean(-1)
    return 0.15 * trembling + 0.1 * slip.clamp(max=1).sum(-1) + strain.cost(state)


def overspeed(overdrive: Tensor) -> Tensor:
    """Return costs of driving motors past their speed limits. They are steep near 1.5 times."""
    passing = (overdrive - 0.9).clamp(0, 0.2)
    nearing = ((overdrive - _EASY) / (OVERSPEED_PEAK - _EASY)).clamp(0, 1)
    beyond = (overdrive.amax(dim=1) - OVERSPEED_PEAK).clamp(-0.06, 0.1) + 0.06
    return (10 * passing + 12 * nearing.square()).sum(dim=1) + 450 * beyond


def is_down(state: State, ground: Tensor) -> Tensor:
    """Return who has sunk or tipped far. For a walk that is a fall, but a climb may do either."""
    upright = rotations.matrix(state.base_quat)[:, 2, 2]
    return (state.base_pos[:, 2] < ground + _LOWEST_BASE) | (upright < 0.5)
