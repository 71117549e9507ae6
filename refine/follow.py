"""Simulated robots that each follow the reference from some frame."""

import torch
from torch import Tensor

from mocap2e1.refine import reward
from mocap2e1.refine.observation import observe
from mocap2e1.refine.reference import Reference
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.rotations import turn_between
from mocap2e1.sim.state import as_tensor
from mocap2e1.sim.strain import Strain, trunk_touches

_ACTION_SCALE = 0.25  # rad
# Shares of the speed limits at which a motor gets no more drive. Only a push-off needs over 1.
_TOP_SPEEDS = {"hip_pitch": 1.41, "knee": 1.41, "ankle_pitch": 1.33}
_FADING = 4.0  # how steeply the drive fades towards that, in units of the joint's damping
_POSE_NOISE = torch.tensor([0.015, 0.015, 0, *[0.01] * 4, *[0.02] * len(JOINT_NAMES)])
_SPEED_NOISE = torch.tensor([*[0.08] * 3, *[0.15] * 3, *[0.2] * len(JOINT_NAMES)])


class Followers:
    """An action is a correction to the targets that inverse dynamics gives for the reference."""

    def __init__(self, robot: Robot, reference: Reference, size: int, fine_share: float) -> None:
        self.reference = reference
        self.sim = Simulation(robot, reference.terrain, size, fine_share)
        self.frames = torch.zeros(size, dtype=torch.long)
        self.help = torch.zeros(size)  # 0 to 1: the strength of the helping wrench
        self.body = reference.reader.read(self.sim.state)
        self._action = torch.zeros(size, len(JOINT_NAMES))
        self._strain, self._mass = Strain(robot), robot.mass
        self._kp, self._kd = as_tensor(robot.gains).T
        parts = (name.removesuffix("_joint")[len("l_leg_") :] for name in JOINT_NAMES)
        shares = torch.tensor([_TOP_SPEEDS.get(part, 0.97) for part in parts])
        self._top_speed = shares * as_tensor(robot.velocity)
        self._targets = reference.state.joint_pos + reference.lead

    def start(self, ids: Tensor, frames: Tensor, noise: Tensor) -> None:
        """Put some robots on the reference, each disturbed by `noise` times the usual amount."""
        qpos, qvel = self.reference.state.qpos[frames], self.reference.state.qvel[frames]
        qpos += noise[:, None] * _POSE_NOISE * torch.randn_like(qpos)
        qvel += noise[:, None] * _SPEED_NOISE * torch.randn_like(qvel)
        self.sim.place(ids, qpos, qvel)
        self.frames[ids], self._action[ids] = frames, 0
        for field, rows in zip(
            self.body, self.reference.reader.read(self.sim.state.rows(ids)), strict=True
        ):
            field[ids] = rows

    def observe(self) -> Tensor:
        return observe(
            self.sim.state, self.body, self.reference, self.frames, self._action, self.help
        )

    def step(self, action: Tensor) -> tuple[Tensor, Tensor]:
        """Advance one frame. Return each robot's reward, and whether it has failed."""
        wrench = self._helping_wrench() if self.help.any() else None
        targets = self._targets[self.frames]
        self.frames = torch.minimum(self.frames + 1, self.reference.last[self.frames])
        targets = (targets + self._targets[self.frames]) / 2
        broken = self.sim.step(self._governed(targets + _ACTION_SCALE * action), wrench)
        state, goal = self.sim.state, self.reference.body.rows(self.frames)
        self.body = self.reference.reader.read(state)
        gain = reward.likeness(state, self.body, self.reference.state.rows(self.frames), goal)
        cost = reward.roughness(state, self.body, action - self._action, self._strain)
        self._action = action.clone()
        failed = broken | trunk_touches(state) | reward.is_lost(self.body, goal)
        return 0.2 + gain - cost, failed

    def _governed(self, targets: Tensor) -> Tensor:
        """Take back the drive of motors that near their speed limits, as when a foot lifts off."""
        state = self.sim.state
        way, speed = state.joint_vel.sign(), state.joint_vel.abs()
        torque = self._kp * (targets - state.joint_pos) * way - self._kd * speed
        allowed = _FADING * self._kd * (self._top_speed - speed)
        return targets - way * (torque - allowed).relu() / self._kp

    def _helping_wrench(self) -> Tensor:
        """Return a spring and damper that draw the base to the reference, and carry some weight."""
        state, goal = self.sim.state, self.reference.state.rows(self.frames)
        pull = 25 * (goal.base_pos - state.base_pos) + 7 * (goal.qvel - state.qvel)[:, :3]
        force = self._mass * (pull + torch.tensor([0, 0, 2.0])).clamp(-7, 7)
        spin = goal.link_ang_vel[:, 0] - state.link_ang_vel[:, 0]
        torque = (150 * turn_between(state.base_quat, goal.base_quat) + 8 * spin).clamp(-60, 60)
        return self.help[:, None] * torch.cat([force, torque], dim=1)
