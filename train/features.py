"""What the discriminator sees of a frame. One function serves the references and the policy."""

import torch
from torch import Tensor

from mocap2e1.robot.names import FEET, HANDS, KNEES, TORSO, link_ids
from mocap2e1.sim import rotations
from mocap2e1.sim.ground import Ground
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.terrain import SCAN_GRID
from mocap2e1.units import Floats

_LINKS = torch.tensor(link_ids(*FEET, *KNEES, *HANDS, TORSO))


def scan_grid(stride: int) -> Floats:
    """Return every `stride`-th row and column of the height scan's points."""
    return SCAN_GRID.reshape(21, 11, 2)[::stride, 5 % stride :: stride].reshape(-1, 2)


def height_scan(ground: Ground, state: State, stride: int) -> Tensor:
    """Return those of a rollout's `height_scan` that `scan_grid` keeps."""
    axes = rotations.matrix(rotations.heading(state.base_quat))[:, :2, :2]
    points = state.base_pos[:, None, :2] + as_tensor(scan_grid(stride)) @ axes.mT
    return ground.height(points) - state.base_pos[:, 2:]


def style_features(state: State, scan: Tensor, effort: Tensor) -> Tensor:
    """Return one row per frame, the same wherever the robot is and whichever way it faces.

    The weights set what the discriminator attends to, since its gradient is penalised. Torques and
    joint speeds count for little: exploration noise alone would give the policy away.
    """
    vectors = torch.cat(
        [
            5.0 * (state.link_pos.index_select(1, _LINKS) - state.link_pos[:, :1]),
            5.0 * rotations.matrix(state.base_quat)[:, None, :, 2],
            1.0 * state.link_lin_vel[:, :1],
            0.3 * state.link_ang_vel[:, :1],
            0.7 * state.link_lin_vel.index_select(1, _LINKS[:2]),
        ],
        dim=1,
    )
    return torch.cat(
        [
            rotations.in_heading_axes(state.base_quat, vectors).flatten(1),
            2.0 * state.joint_pos,
            0.1 * state.joint_vel,
            0.5 * state.torque / effort,
            0.5 * state.touching,
            5.0 * scan / scan.shape[1] ** 0.5,
        ],
        dim=1,
    )
