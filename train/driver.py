"""Drive a trained policy by hand."""

from pathlib import Path

import torch

from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.train.policy import Policy
from mocap2e1.train.walkers import Walkers
from mocap2e1.units import Floats, Vec3


class Driver:
    """One nominal robot under a run's policy, stepped one frame at a time."""

    def __init__(self, run: Path | str, terrain: Terrain) -> None:
        self._policy = Policy.load(run)
        self.robot = self._policy.robot
        self._sim = Simulation(self.robot, terrain, 1)
        self._walkers = Walkers(self._sim, self._policy.perception)
        self.reset()

    def reset(self) -> None:
        """Stand the robot at the origin, facing +x."""
        pose = as_tensor(standing_pose(self.robot))
        self._walkers.start(torch.arange(1), pose[None], torch.zeros(1, 29))

    def step(self, command: Vec3) -> Floats:
        """Advance 20 ms under forward, left and turning speeds. Return the (30,) pose."""
        sensed = self._walkers.observe(torch.tensor([command], dtype=torch.float32))
        self._walkers.step(self._policy(sensed))
        return self._sim.qpos[0].copy()
