"""Where fresh episodes begin."""

import torch
from torch import Tensor

from mocap2e1.refine.body import SUPPORTS
from mocap2e1.refine.follow import disturbed
from mocap2e1.robot import Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim import rotations
from mocap2e1.sim.state import as_tensor
from mocap2e1.train.commands import Commands
from mocap2e1.train.guide import FREE, Guide
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.references import References

_RUN_UP = (0.7, 2.2)  # m before an edge, from standing
_SIDEWAYS, _ASKEW = 0.45, 0.3  # m and rad, at most
_HALTED = 0.06  # share of those who stand before an edge and are told not to go on


class Starts:
    """Each way to start sets the guide and the commands, and returns poses and velocities."""

    def __init__(
        self, robot: Robot, references: References, lanes: Lanes, guide: Guide, commands: Commands
    ) -> None:
        self._references, self._lanes = references, lanes
        self._guide, self._commands = guide, commands
        self._standing = as_tensor(standing_pose(robot))
        self.whole_frames = references.whole.nonzero()[:, 0]

    def within_whole(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Start in a reference that was not cut: a flat one on open ground, others where it is."""
        references = self._references
        frames = self.whole_frames[torch.randint(len(self.whole_frames), (len(ids),))]
        place = references.state.base_pos[frames]
        ground = references.ground.height(place[:, :2])
        away = torch.cat([self._lanes.open_ground - place[:, :2], -ground[:, None]], dim=1)
        shift = away * references.is_flat[references.head[frames], None]
        self._guide.edge[ids] = Lanes.OPEN
        self._guide.follow(ids, frames, references.last[frames], shift)
        self._commands.fix(ids, references.command[frames])
        return self._on_reference(ids)

    def within_move(self, ids: Tensor, edge: Tensor, to_its_end: bool) -> tuple[Tensor, Tensor]:
        """Start in the move for an edge, or in the walk that leads up to it."""
        lanes = self._lanes
        first = self._references.first[lanes.launch[edge]]
        last = (lanes.end if to_its_end else lanes.finish)[edge]
        frames = first + (torch.rand(len(ids)) * (last - first)).long()
        self._guide.edge[ids] = edge
        self._guide.follow_move(ids, frames, self._across(edge), to_its_end)
        self._commands.onwards(ids)
        return self._on_reference(ids)

    def standing(self, ids: Tensor, edge: Tensor) -> tuple[Tensor, Tensor]:
        """Stand before an edge that rises from the floor, or on open ground."""
        lanes, count, roaming = self._lanes, len(ids), edge == Lanes.OPEN
        qpos = self._standing.repeat(count, 1)
        qpos[:, 0] = lanes.x[edge] - torch.empty(count).uniform_(*_RUN_UP)
        qpos[:, 0] = qpos[:, 0].maximum((lanes.x[edge - 1] + 0.3).minimum(lanes.x[edge] - 0.3))
        qpos[:, 1] = self._across(edge)
        qpos[roaming, :2] = lanes.open_ground
        qpos[:, 3:7] = rotations.about_z(torch.empty(count).uniform_(-_ASKEW, _ASKEW))
        self._guide.edge[ids], self._guide.frame[ids] = edge, FREE
        self._commands.onwards(ids)
        halted = ids[torch.rand(count) < _HALTED]
        self._commands.fix(halted, (torch.rand(len(halted), 1) - 0.5).relu() * -torch.eye(3)[0])
        return qpos, torch.zeros(count, 29)

    def _across(self, edge: Tensor) -> Tensor:
        return self._lanes.y[edge] + torch.empty(len(edge)).uniform_(-_SIDEWAYS, _SIDEWAYS)

    def _on_reference(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Put robots on the frames that they follow, lifted out of an obstacle that is higher."""
        frames, offset = self._guide.frame[ids], self._guide.offset()[ids]
        qpos, qvel = disturbed(self._references.state.rows(frames), 1.5 * torch.rand(len(ids)))
        supports = self._references.body.pos[frames][:, SUPPORTS] + offset[:, None]
        clearance, _ = self._lanes.ground.nearest_surface(supports)
        lacking = self._references.body.clearance[frames].clamp(max=0.05) - clearance
        qpos[:, :3] += offset
        qpos[:, 2] += lacking.amax(dim=1).relu()
        return qpos, qvel
