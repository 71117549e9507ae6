"""What the tracker sees. Nothing in it names a clip, a time or a place, so one serves them all."""

import torch
from torch import Tensor

from mocap2e1.mirror import JOINTS, PAIR, SCALAR, SPIN, VECTOR
from mocap2e1.refine.body import MARKER_LINKS, SUPPORTS, Body
from mocap2e1.refine.reference import Reference
from mocap2e1.sim import rotations
from mocap2e1.sim.state import State

_LOOKAHEAD = torch.tensor([0, 5, 12, 25])  # frames
_PREVIEWED = torch.tensor([0, 1, 4, 5, 12])  # toes, hands, centre of mass

_SUPPORTS, _PREVIEWS = PAIR * 4, (PAIR * 2 + SCALAR) @ VECTOR
REFLECTION = (
    (_SUPPORTS @ VECTOR + VECTOR + SPIN + VECTOR)  # the state
    + (VECTOR + _SUPPORTS @ VECTOR + _PREVIEWS + SPIN)  # its errors
    + (SPIN * 4 + _PREVIEWS * 3 + (PAIR * 2) @ VECTOR)  # what comes next, and what is near
    + (JOINTS * 6 + _SUPPORTS * 3 + PAIR * 3 + SCALAR)
)
"""What a mirror does to an observation."""


def observe(
    state: State, body: Body, reference: Reference, frames: Tensor, action: Tensor, help_: Tensor
) -> Tensor:
    """Return one row per robot: its state, its errors, and what the reference does next."""
    window = reference.around(frames, _LOOKAHEAD)
    goal, goal_qpos = reference.body.rows(frames), reference.state.qpos[window]
    goal_qvel, later = reference.state.qvel[frames], window[:, 1:]
    axes = rotations.matrix(state.base_quat)
    vectors = torch.cat(
        [
            body.pos[:, SUPPORTS] - body.pos[:, -1:],
            body.vel[:, -1:],
            state.link_ang_vel[:, :1],
            axes[:, None, :, 2],
            goal.pos[:, -1:] - body.pos[:, -1:],
            (goal.pos - goal.pos[:, -1:] - body.pos + body.pos[:, -1:])[:, SUPPORTS],
            (goal.vel - body.vel)[:, _PREVIEWED],
            reference.state.link_ang_vel[frames, :1] - state.link_ang_vel[:, :1],
            rotations.turn_between(state.base_quat[:, None], goal_qpos[..., 3:7]),
            (
                reference.body.pos[later[..., None], _PREVIEWED] - goal.pos[:, None, _PREVIEWED]
            ).flatten(1, 2),
            body.away[:, _PREVIEWED[:4]] * (body.clearance[:, _PREVIEWED[:4], None] < 0.15),
        ],
        dim=1,
    )
    return torch.cat(
        [
            rotations.in_heading_axes(state.base_quat, vectors).flatten(1),
            state.joint_pos,
            goal_qpos[:, 0, 7:] - state.joint_pos,
            goal_qpos[:, 1, 7:] - goal_qpos[:, 0, 7:],
            0.1 * (goal_qvel[:, 6:] - state.joint_vel),
            reference.lead[frames],
            action,
            body.clearance.clamp(max=0.15) * 5,
            reference.body.clearance[window[:, :2]].flatten(1).clamp(max=0.15) * 5,
            (state.load[:, MARKER_LINKS[2:8]] / 400).clamp(max=1.5),
            help_[:, None],
        ],
        dim=1,
    )
