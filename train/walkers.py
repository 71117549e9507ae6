"""Simulated robots as a policy meets them: noisy sensors in, delayed joint targets out."""

import torch
from torch import Tensor

from mocap2e1.robot import JOINT_NAMES
from mocap2e1.sim import rotations
from mocap2e1.sim.depth import DEPTH_SIZE
from mocap2e1.sim.engine import Engine
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.train.governor import target_range
from mocap2e1.train.perception import Perception

ACTION_SCALE = 0.25  # rad
PICTURE_EVERY = 2  # control steps

_JOINTS = len(JOINT_NAMES)
_SENSOR_NOISE = torch.tensor([*[0.1] * 3, *[0.02] * 3, *[0.005] * _JOINTS, *[0.3] * _JOINTS])
_CAMERA_ERROR = torch.tensor([*[0.01] * 3, *[0.015] * 3])  # m and rad, at most
_DEPTH_NOISE, _HOLES = 0.04, 0.04  # at most: the noise's span as a share of depth; share of pixels


class Walkers:
    """Training, evaluation and live driving all go through this, so they cannot disagree.

    An action is the joints' offset from the default pose. Every second robot gets it a step late.
    The camera runs at half the control rate, and half of the robots get each picture one late.
    """

    def __init__(self, sim: Engine, perception: Perception) -> None:
        self.sim, self._perception, size = sim, perception, sim.size
        self.action = torch.zeros(size, _JOINTS)
        self.late = torch.zeros(size, 1)
        self._default = as_tensor(sim.robot.default_angles)
        self._mind = torch.zeros(size, perception.memory_size)
        self.memory = [self.action, self.late, self._mind]

        self._clock = 0
        self._camera_errors = _CAMERA_ERROR * (2 * torch.rand(size, 6) - 1)
        self._graininess, self._slow = torch.rand(size, 1, 1), torch.rand(size, 1, 1) < 0.5
        self.picture, self._taken = torch.zeros(2, size, DEPTH_SIZE, DEPTH_SIZE)

    def start(self, ids: Tensor, qpos: Tensor, qvel: Tensor) -> None:
        self.sim.place(ids, qpos, qvel)
        self.action[ids], self._mind[ids] = self.action_for(qpos[:, 7:]), 0
        self.late[ids, 0] = (ids % 2).float()
        self.picture[ids] = self._taken[ids] = self._photograph(ids)

    def action_for(self, targets: Tensor) -> Tensor:
        return (targets - self._default) / ACTION_SCALE

    @torch.no_grad()
    def observe(self, command: Tensor) -> Tensor:
        """Return the actor's input for (N, 3) commands. Call it once for each step."""
        state = self.sim.state
        gravity = -rotations.matrix(state.base_quat)[:, 2]
        readings = torch.cat(
            [state.qvel[:, 3:6], gravity, state.joint_pos - self._default, state.joint_vel], dim=1
        )
        frame = torch.cat([readings + _SENSOR_NOISE * torch.randn_like(readings), self.action], 1)
        row, mind, self.glimpse = self._perception(command, frame, self.picture, self._mind.clone())
        self._mind.copy_(mind)
        angles, speeds = frame[:, 6 : 6 + 2 * _JOINTS].chunk(2, dim=1)
        late = self._perception.lateness(row)
        self._range = [*map(self.action_for, target_range(self._default + angles, speeds, late))]
        return row

    def step(self, action: Tensor) -> Tensor:
        """Advance one control step, after `observe`. Return whose physics broke down."""
        action = action.clamp(*self._range)
        broken = self.sim.step(self._default + ACTION_SCALE * action.lerp(self.action, self.late))
        self.action.copy_(action)
        self._clock += 1
        if self._clock % PICTURE_EVERY == 0:
            fresh = self._photograph(torch.arange(self.sim.size))
            self.picture, self._taken = torch.where(self._slow, self._taken, fresh), fresh
        return broken

    def _photograph(self, ids: Tensor) -> Tensor:
        """Return noisy pictures. A hole reads as the nearest depth that the camera knows."""
        depth = self.sim.pictures(ids, self._camera_errors[ids])
        luck, grain = torch.rand_like(depth), self._graininess[ids]
        depth *= (1 + (luck - 0.5) * _DEPTH_NOISE * grain) * (luck > _HOLES * grain)
        return depth.clamp_(*self.sim.robot.camera.range)


def steer(state: State, heading: Tensor) -> Tensor:
    """Return the turning speeds that hold (N,) headings."""
    error = (heading - rotations.yaw(state.base_quat) + torch.pi) % (2 * torch.pi) - torch.pi
    return error.clamp(-0.8, 0.8)
