"""What the tracker is paid for, and when it has lost the motion."""

import torch
from torch import Tensor

from mocap2e1.refine.body import MARKER_LINKS, SOLES, Body
from mocap2e1.sim.rotations import turn_between
from mocap2e1.sim.state import State
from mocap2e1.sim.strain import Strain

MOST_DRIFT = 0.30  # m, of the centre of mass
MOST_LIMB_ERROR = 0.40  # m, of any marker
_FORESIGHT = 0.3  # s
_HEIGHT_FIRST = torch.tensor([0.3, 0.3, 1])  # to keep its balance, a robot must leave the path


def likeness(state: State, body: Body, goal_state: State, goal: Body) -> Tensor:
    """Return (N,) rewards: 1 on the reference.

    The first term is for where the centre of mass is heading. It does not fade with the error,
    so that it still tells a short jump from a shorter one.
    """
    error = goal.pos - body.pos
    turn = turn_between(state.base_quat, goal_state.base_quat)
    pose = (goal_state.joint_pos - state.joint_pos).square().mean(-1)
    bound_for = error[:, -1] + _FORESIGHT * (goal.vel - body.vel)[:, -1]
    return (
        0.30 * (1 - (bound_for * _HEIGHT_FIRST).norm(dim=-1) / 0.2).clamp(min=-1)
        + 0.15 * _near(error, 0.15).mean(-1)
        + 0.15 * _near((error - error[:, -1:])[:, :-1], 0.08).mean(-1)
        + 0.10 * _near(error[:, SOLES], 0.08).mean(-1)
        + 0.10 * _near(goal.vel - body.vel, 0.8).mean(-1)
        + 0.10 * _near(turn, 0.3)
        + 0.10 * (-pose / 0.25**2).exp()
    )


def roughness(state: State, body: Body, action_change: Tensor, strain: Strain) -> Tensor:
    """Return (N,) costs of trembling, sliding, stamping and working the motors too hard."""
    loaded = (body.clearance[:, SOLES] < 0.004) & (state.load[:, MARKER_LINKS[SOLES]] > 20)
    slip = (body.vel[:, SOLES, :2].norm(dim=-1).clamp(max=1) * loaded).sum(-1)
    return 0.1 * action_change.square().mean(-1) + 0.05 * slip + strain.cost(state)


def is_lost(
    body: Body, goal: Body, drift: float = MOST_DRIFT, limb_error: float = MOST_LIMB_ERROR
) -> Tensor:
    error = (goal.pos - body.pos).norm(dim=-1)
    return (error[:, -1] > drift) | (error.amax(-1) > limb_error)


def _near(error: Tensor, scale: float) -> Tensor:
    return (error.norm(dim=-1) / -scale).exp()
