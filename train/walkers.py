"""Simulated robots as a policy meets them: noisy sensors in, delayed joint targets out."""

import torch
from torch import Tensor

from mocap2e1.mirror import JOINTS, SPIN, VECTOR, Reflection
from mocap2e1.robot import JOINT_NAMES
from mocap2e1.sim import rotations
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import State, as_tensor

ACTION_SCALE = 0.25  # rad
HISTORY = 3  # frames of proprioception that the actor sees

_JOINTS = len(JOINT_NAMES)
_SENSOR_NOISE = torch.tensor([*[0.1] * 3, *[0.02] * 3, *[0.005] * _JOINTS, *[0.3] * _JOINTS])
_FRAME = SPIN + VECTOR + JOINTS * 3

COMMAND = Reflection.of_signs(1, -1, -1)
SENSED = COMMAND + _FRAME * HISTORY
"""What a mirror does to `Walkers.observe`."""


class Walkers:
    """Training, evaluation and live driving all go through this, so they cannot disagree.

    An action is the joints' offset from the default pose. Every second robot gets it a step late.
    """

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        self.action = torch.zeros(sim.size, _JOINTS)
        self._late = (torch.arange(sim.size) % 2 == 1)[:, None]
        self._default = as_tensor(sim.robot.default_angles)
        self._history = torch.zeros(sim.size, HISTORY, len(_FRAME))

    def start(self, ids: Tensor, qpos: Tensor, qvel: Tensor) -> None:
        self.sim.place(ids, qpos, qvel)
        self.action[ids] = (qpos[:, 7:] - self._default) / ACTION_SCALE
        self._history[ids] = self._sense(self.sim.state.rows(ids), self.action[ids])[:, None]

    def observe(self, command: Tensor) -> Tensor:
        """Return the actor's input for (N, 3) commands: forward, left and turning speed."""
        return torch.cat([command, self._history.flatten(1)], dim=1)

    def step(self, action: Tensor) -> Tensor:
        """Advance one control step. Return whose physics broke down."""
        applied = torch.where(self._late, self.action, action)
        broken = self.sim.step(self._default + ACTION_SCALE * applied)
        self.action = action.clone()
        latest = self._sense(self.sim.state, action)
        self._history = torch.cat([self._history[:, 1:], latest[:, None]], dim=1)
        return broken

    def _sense(self, state: State, action: Tensor) -> Tensor:
        gravity = -rotations.matrix(state.base_quat)[:, 2]
        readings = torch.cat(
            [state.qvel[:, 3:6], gravity, state.joint_pos - self._default, state.joint_vel], dim=1
        )
        return torch.cat([readings + _SENSOR_NOISE * torch.randn_like(readings), action], dim=1)


def steer(state: State, heading: Tensor) -> Tensor:
    """Return the turning speeds that hold (N,) headings."""
    error = (heading - rotations.yaw(state.base_quat) + torch.pi) % (2 * torch.pi) - torch.pi
    return error.clamp(-0.8, 0.8)
