"""The motions that a tracker follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap2e1.motion import Motion
from mocap2e1.refine.body import BodyReader
from mocap2e1.refine.dynamics import needed_torques
from mocap2e1.robot import Robot
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.sim.timeline import Timeline
from mocap2e1.terrain import Terrain


class Demonstration(NamedTuple):
    """A retargeted motion on its terrain."""

    terrain: Terrain
    motion: Motion


class Reference(Timeline):
    """Demonstrations, with each frame's `Body` and the `lead` of its targets over its angles."""

    def __init__(self, robot: Robot, demonstrations: Sequence[Demonstration]) -> None:
        super().__init__([(t, State.of(robot, motion)) for t, motion in demonstrations])
        self.reader = BodyReader(robot, self.terrain)
        self.body = self.reader.read(self.state)
        torques = np.vstack([needed_torques(robot, t, motion.qpos) for t, motion in demonstrations])
        kp, kd = as_tensor(robot.gains).T
        self.lead = (as_tensor(torques) + kd * self.state.joint_vel) / kp
