"""Costs of what a real robot would suffer from. The tracker and the policy both pay them."""

import torch
from torch import Tensor

from mocap2e1.robot import Robot
from mocap2e1.robot.names import TRUNK, link_ids
from mocap2e1.sim.state import State, as_tensor

_TRUNK = link_ids(*TRUNK)


class Strain:
    """Grows as a robot nears its speed, torque and range limits, and when it lands hard."""

    def __init__(self, robot: Robot) -> None:
        self._effort, self._velocity = as_tensor(robot.effort), as_tensor(robot.velocity)
        self._lowest, self._highest = as_tensor(robot.ranges).T
        self._weight = 9.81 * robot.mass

    def cost(self, state: State) -> Tensor:
        """Return (N,) costs, on the scale of a reward of 1 a step."""
        speed = state.joint_vel / self._velocity
        driven = (speed * state.torque.sign()).amax(-1)
        overspeed = 0.1 * (speed.abs() - 0.8).clamp(0, 1)
        overdrive = (driven - 0.85).clamp(0, 0.15) + 10 * (driven - 1.33).clamp(0, 1.2)
        use = state.torque.abs() / self._effort
        saturation = (use - 0.85).relu()
        past_stop = (state.joint_pos - state.joint_pos.clamp(self._lowest, self._highest)).abs()
        impact = (state.load / self._weight - 1.5).clamp(0, 3)
        joints = overspeed + 0.005 * use.square() + 0.1 * saturation + 0.5 * past_stop
        return joints.sum(-1) + overdrive + 0.05 * impact.sum(-1)


def trunk_touches(state: State) -> Tensor:
    """Return whether head, torso or waist touches the terrain."""
    return torch.any(state.contact_force[:, _TRUNK].flatten(1) != 0, dim=1)
