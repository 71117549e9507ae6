"""The plain tensors that observations and rewards are functions of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor

from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.kinematics import link_states, velocities
from mocap2e1.units import Floats

_TOUCH = 10.0  # N


class State(NamedTuple):
    """N robots, or N frames of a motion, in float32. The fields are those of `Rollout`."""

    qpos: Tensor
    qvel: Tensor
    link_pos: Tensor
    link_quat: Tensor
    link_lin_vel: Tensor
    link_ang_vel: Tensor
    torque: Tensor
    contact_force: Tensor

    @classmethod
    def at(cls, robot: Robot, qpos: Floats, qvel: Floats) -> "State":
        """Return the states at given poses and velocities, with no torque and no contact."""
        kinematics = map(as_tensor, (qpos, qvel, *link_states(robot, qpos, qvel)))
        forces = (
            torch.zeros(len(qpos), len(JOINT_NAMES)),
            torch.zeros(len(qpos), len(LINK_NAMES), 3),
        )
        return cls._make((*kinematics, *forces))

    @classmethod
    def of(cls, robot: Robot, motion: Motion) -> "State":
        """Return a motion's frames, with its labels if it has them."""
        if isinstance(motion, Rollout):
            return cls._make(as_tensor(getattr(motion, name)) for name in cls._fields)
        return cls.at(robot, motion.qpos, velocities(motion.qpos))

    @classmethod
    def concatenate(cls, states: Sequence["State"]) -> "State":
        return cls._make(torch.cat(parts) for parts in zip(*states, strict=True))

    def rows(self, ids: Tensor) -> "State":
        return State._make(field.index_select(0, ids) for field in self)

    def put(self, ids: Tensor, rows: "State") -> None:
        for field, values in zip(self, rows, strict=True):
            field.index_copy_(0, ids, values)

    @property
    def base_pos(self) -> Tensor:
        return self.qpos[:, :3]

    @property
    def base_quat(self) -> Tensor:
        return self.qpos[:, 3:7]

    @property
    def joint_pos(self) -> Tensor:
        return self.qpos[:, 7:]

    @property
    def joint_vel(self) -> Tensor:
        return self.qvel[:, 6:]

    @property
    def load(self) -> Tensor:
        """(N, 25) size of the terrain's force on each link."""
        return self.contact_force.norm(dim=-1)

    @property
    def touching(self) -> Tensor:
        """(N, 25) whether each link bears on the terrain."""
        return self.load > _TOUCH


def as_tensor(array: Floats) -> Tensor:
    """Return a float32 copy, on torch's default device."""
    return torch.as_tensor(array.astype("float32"))


def as_array(tensor: Tensor) -> NDArray[Any]:
    """Return a view or, from a GPU, a copy."""
    return tensor.cpu().numpy()
