"""What the estimator learns to tell: the base's velocity, and 16 values that no sensor gives."""

import torch
from torch import Tensor

from mocap2e1.mirror import PAIR, SCALAR, VECTOR, Reflection
from mocap2e1.robot.names import FEET, HANDS, KNEES, link_ids
from mocap2e1.sim import rotations
from mocap2e1.sim.state import State
from mocap2e1.train.lanes import Lanes

REFLECTION = VECTOR + SCALAR * 8 + Reflection.of_signs(-1, -1) + PAIR * 2 + SCALAR * 2
NAMES = (
    *("forward", "left", "up"),
    *(f"{edge}_{what}" for what in ("nearness", "distance", "height") for edge in ("rise", "drop")),
    *("above_top", "above_foot", "yaw", "side_step"),
    *("l_foot", "r_foot", "l_hand", "r_hand", "kneeling", "late"),
)
TOLERANCE = torch.tensor([*[0.1] * 3, *[0.03] * 10, *[1.0] * 6])
"""Errors below these count by their square, and larger ones by their size."""

_AROUND = torch.arange(-2, 2)
_WAYS = torch.tensor([1.0, -1.0])[:, None]
_TOUCHING = link_ids(*FEET, *HANDS, *KNEES)
_AHEAD, _BEHIND = 1.5, 1.1  # m, at which an edge has faded out


def is_approaching(rows: Tensor) -> Tensor:
    """Return which rows have a step up in sight and 0.45 m or more ahead, or near a top's end."""
    rise, drop = (rows[..., NAMES.index(f"{edge}_distance")] for edge in ("rise", "drop"))
    return (rise > 0.9) | (rise <= 0) & (drop > 0.1)


def truth(state: State, lanes: Lanes, edge: Tensor, late: Tensor) -> Tensor:
    """Return one row of `NAMES` for each robot, given the edge that is next for it.

    The nearest step up and the nearest step down are each described. They fade with distance, so
    that nothing jumps when another edge becomes the nearest.
    """
    x, y, z = state.base_pos.T
    edges = edge[:, None] + _AROUND
    other_way = lanes.rise[edges][:, None] * _WAYS <= 0
    gaps = (lanes.x[edges] - x[:, None])[:, None] + 1e6 * other_way
    best = gaps.abs().argmin(dim=2)
    edges, gap = edges.gather(1, best), gaps.gather(2, best[..., None])[..., 0]
    nearness = torch.minimum(1 - gap / _AHEAD, 1 + gap / _BEHIND).relu()
    shown, height = (3 * nearness).clamp(max=1), lanes.rise[edges].abs()

    which = nearness.argmax(dim=1, keepdim=True)
    nearest, near, tall = (values.gather(1, which)[:, 0] for values in (edges, shown, height))
    above_foot = z - (lanes.before[nearest] + lanes.rise[nearest].clamp(max=0)) * near
    yaw = (rotations.yaw(state.base_quat) + torch.pi) % (2 * torch.pi) - torch.pi
    side_step = lanes.side_step(nearest, y).clamp(-0.4, 0.4)
    touching = state.touching[:, _TOUCHING].float()
    return torch.cat(
        [
            rotations.in_heading_axes(state.base_quat, state.link_lin_vel[:, :1])[:, 0],
            nearness,
            2 * gap.clamp(-0.7, 0.7) * shown,
            2 * height * shown,
            2 * torch.stack([above_foot - tall * near, above_foot], dim=1) - 1.5,
            torch.stack([yaw.clamp(-0.8, 0.8), 2 * side_step], dim=1) * near[:, None],
            touching[:, :4],
            touching[:, 4:].mean(1, keepdim=True),
            late,
        ],
        dim=1,
    )
