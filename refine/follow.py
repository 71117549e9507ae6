"""Simulated robots that each follow the reference from some frame."""

import torch
from torch import Tensor

from mocap2e1.refine import reward
from mocap2e1.refine.observation import observe
from mocap2e1.refine.reference import Reference
from mocap2e1.refine.steering import Steering
from mocap2e1.robot import JOINT_NAMES
from mocap2e1.sim.engine import Engine
from mocap2e1.sim.rotations import turn_between
from mocap2e1.sim.state import State
from mocap2e1.sim.strain import Strain, trunk_touches

_POSE_NOISE = torch.tensor([0.015, 0.015, 0, *[0.01] * 4, *[0.02] * len(JOINT_NAMES)])
_SPEED_NOISE = torch.tensor([*[0.08] * 3, *[0.15] * 3, *[0.2] * len(JOINT_NAMES)])


class Followers:
    def __init__(self, sim: Engine, reference: Reference) -> None:
        """`sim` is on the reference's terrain."""
        self.sim, self.reference, robot, size = sim, reference, sim.robot, sim.size
        self.frames = torch.zeros(size, dtype=torch.long)
        self.help = torch.zeros(size)  # 0 to 1: the strength of the helping wrench
        self.body = reference.reader.read(self.sim.state)
        self._action = torch.zeros(size, len(JOINT_NAMES))
        self._strain, self._mass = Strain(robot), robot.mass
        self._steering = Steering(robot, reference)

    def start(self, ids: Tensor, frames: Tensor, noise: Tensor) -> None:
        """Put some robots on the reference, each disturbed by `noise` times the usual amount."""
        qpos, qvel = disturbed(self.reference.state.rows(frames), noise)
        self.resume(ids, frames, qpos, qvel, torch.zeros(len(ids), len(JOINT_NAMES)))

    def resume(
        self, ids: Tensor, frames: Tensor, qpos: Tensor, qvel: Tensor, action: Tensor
    ) -> None:
        """Put some robots in given states, which `action` led to."""
        self.sim.place(ids, qpos, qvel)
        self.frames[ids], self._action[ids] = frames, action
        self.body.put(ids, self.reference.reader.read(self.sim.state.rows(ids)))

    def observe(self) -> Tensor:
        return observe(
            self.sim.state, self.body, self.reference, self.frames, self._action, self.help
        )

    def step(self, action: Tensor) -> tuple[Tensor, Tensor]:
        """Advance one frame. Return each robot's reward, and whether it has failed."""
        wrench = self._helping_wrench() if self.help.any() else None
        broken = self.sim.step(self._steering.targets(self.sim.state, self.frames, action), wrench)
        self.frames = torch.minimum(self.frames + 1, self.reference.last[self.frames])
        state, goal = self.sim.state, self.reference.body.rows(self.frames)
        self.body = self.reference.reader.read(state)
        gain = reward.likeness(state, self.body, self.reference.state.rows(self.frames), goal)
        cost = reward.roughness(state, self.body, action - self._action, self._strain)
        self._action = action.clone()
        failed = broken | trunk_touches(state) | reward.is_lost(self.body, goal)
        return 0.2 + gain - cost, failed

    def _helping_wrench(self) -> Tensor:
        """Return a spring and damper that draw the base to the reference, and carry some weight."""
        state, goal = self.sim.state, self.reference.state.rows(self.frames)
        pull = 25 * (goal.base_pos - state.base_pos) + 7 * (goal.qvel - state.qvel)[:, :3]
        force = self._mass * (pull + torch.tensor([0, 0, 2.0])).clamp(-7, 7)
        spin = goal.link_ang_vel[:, 0] - state.link_ang_vel[:, 0]
        torque = (150 * turn_between(state.base_quat, goal.base_quat) + 8 * spin).clamp(-60, 60)
        return self.help[:, None] * torch.cat([force, torque], dim=1)


def disturbed(state: State, noise: Tensor) -> tuple[Tensor, Tensor]:
    """Return poses and velocities, each off by (N,) `noise` times the usual amount."""
    return (
        state.qpos + noise[:, None] * _POSE_NOISE * torch.randn_like(state.qpos),
        state.qvel + noise[:, None] * _SPEED_NOISE * torch.randn_like(state.qvel),
    )
