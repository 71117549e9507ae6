"""The points of the body that a tracker watches."""

from typing import NamedTuple

import torch
from torch import Tensor

from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.robot.names import FEET, HANDS, KNEES, TORSO
from mocap2e1.sim.device import ground_of
from mocap2e1.sim.rotations import rotate
from mocap2e1.sim.state import State
from mocap2e1.terrain import Terrain

_MARKERS = (
    *((foot, (0.118, 0, -0.061)) for foot in FEET),  # toes
    *((foot, (-0.062, 0, -0.061)) for foot in FEET),  # heels
    *((hand, (0, 0, -0.25)) for hand in HANDS),
    *((knee, (0, 0, 0)) for knee in KNEES),
    *((f"{side}_arm_elbow_pitch_link", (0, 0, 0)) for side in "lr"),
    (TORSO, (0, 0, 0.43)),  # head
    ("base_link", (0.04, 0, 0)),
)
MARKER_LINKS = torch.tensor([LINK_NAMES.index(link) for link, _ in _MARKERS])
_OFFSETS = torch.tensor([offset for _, offset in _MARKERS])

SOLES, SUPPORTS = slice(0, 4), slice(0, 8)
"""The markers under the feet, and all that may bear weight."""


class Body(NamedTuple):
    """The 12 markers and, last, the centre of mass, in the world."""

    pos: Tensor  # (N, 13, 3)
    vel: Tensor  # (N, 13, 3)
    clearance: Tensor  # (N, 8): from each support to the terrain
    away: Tensor  # (N, 8, 3): the direction in which its clearance grows

    def rows(self, ids: Tensor) -> "Body":
        return Body._make(field.index_select(0, ids) for field in self)

    def put(self, ids: Tensor, rows: "Body") -> None:
        for field, values in zip(self, rows, strict=True):
            field[ids] = values


class BodyReader:
    """Finds the `Body` of states on one terrain."""

    def __init__(self, robot: Robot, terrain: Terrain) -> None:
        self.ground = ground_of(terrain)
        self._mass_shares = torch.tensor([[link.mass / robot.mass for link in robot.links]])

    def read(self, state: State) -> Body:
        def at_markers(field: Tensor) -> Tensor:
            return field.index_select(1, MARKER_LINKS)

        arms = rotate(at_markers(state.link_quat), _OFFSETS)
        pos = at_markers(state.link_pos) + arms
        vel = at_markers(state.link_lin_vel) + at_markers(state.link_ang_vel).cross(arms, dim=-1)
        clearance, away = self.ground.nearest_surface(pos[:, SUPPORTS])
        # Each link's mass is taken to be at its origin: near enough, and alike on both sides.
        return Body(
            pos=torch.cat([pos, self._mass_shares @ state.link_pos], dim=1),
            vel=torch.cat([vel, self._mass_shares @ state.link_lin_vel], dim=1),
            clearance=clearance,
            away=away,
        )
