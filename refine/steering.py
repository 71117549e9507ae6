"""From a tracker's action to the motors' targets."""

import torch
from torch import Tensor

from mocap2e1.refine.reference import Reference
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.sim.state import State, as_tensor

_ACTION_SCALE = 0.25  # rad
# Shares of the speed limits at which a motor gets no more drive. Only a push-off needs over 1.
_TOP_SPEEDS = {"hip_pitch": 1.41, "knee": 1.41, "ankle_pitch": 1.33}
_FADING = 4.0  # how steeply the drive fades towards that, in units of the joint's damping


class Steering:
    """An action is a correction to the targets that inverse dynamics gives for the reference."""

    def __init__(self, robot: Robot, reference: Reference) -> None:
        self._kp, self._kd = as_tensor(robot.gains).T
        parts = (name.removesuffix("_joint")[len("l_leg_") :] for name in JOINT_NAMES)
        shares = torch.tensor([_TOP_SPEEDS.get(part, 0.97) for part in parts])
        self._top_speed = shares * as_tensor(robot.velocity)
        steps = reference.around(torch.arange(len(reference)), torch.arange(2))
        self._targets = (reference.state.joint_pos + reference.lead)[steps].mean(1)

    def targets(self, state: State, frames: Tensor, action: Tensor) -> Tensor:
        """Return the targets for the step from `frames`.

        Motors that near their speed limits, as when a foot lifts off, have their drive taken back.
        """
        targets = self._targets[frames] + _ACTION_SCALE * action
        way, speed = state.joint_vel.sign(), state.joint_vel.abs()
        torque = self._kp * (targets - state.joint_pos) * way - self._kd * speed
        allowed = _FADING * self._kd * (self._top_speed - speed)
        return targets - way * (torque - allowed).relu() / self._kp
