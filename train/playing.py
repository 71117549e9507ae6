"""Play episodes under the rules of evaluation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from mocap2e1.motion import Rollout
from mocap2e1.robot import Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim import rotations
from mocap2e1.sim.engine import Variation
from mocap2e1.sim.layout import side_by_side
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.recorder import Recorder
from mocap2e1.sim.state import as_tensor
from mocap2e1.sim.strain import trunk_touches
from mocap2e1.terrain import Terrain
from mocap2e1.train.judging import finish_line, time_limit
from mocap2e1.train.policy import Policy
from mocap2e1.train.walkers import Walkers, steer
from mocap2e1.units import FPS, Floats

_SIDEWAYS, _ASKEW = 0.3, np.radians(15)
_RUN_OUT = 1.5 * FPS  # frames beyond the finish line


class Episode(NamedTuple):
    robot: Robot  # as randomised
    terrain: Terrain
    rollout: Rollout
    command: Floats  # forward, left and turning speed. Without a turn, the heading is held


def play(
    policy: Policy, robot: Robot, terrains: Sequence[Terrain], commands: Floats, rng: Generator
) -> Iterator[Episode]:
    """Run one episode on each terrain, from standing, with the policy's mean action."""
    size, everyone = len(terrains), torch.arange(len(terrains))
    starts = np.tile(standing_pose(robot), (size, 1))
    starts[:, 1] = rng.uniform(-_SIDEWAYS, _SIDEWAYS, size)
    starts[:, 3:7] = rotations.about_z(as_tensor(rng.uniform(-_ASKEW, _ASKEW, size)))
    world, shifts = side_by_side(list(zip(terrains, starts[:, None, :3], strict=True)))
    placed = np.hstack([starts[:, :3] + shifts, starts[:, 3:]])
    finish = as_tensor(np.array([finish_line(terrain) for terrain in terrains]) + shifts[:, 0])

    sim = Simulation(robot, world, size)
    sim.randomise(everyone, Variation())
    walkers = Walkers(sim, policy.perception)
    walkers.start(everyone, as_tensor(placed), torch.zeros(size, 29))
    recorder, command = Recorder(sim, size), as_tensor(commands)
    holds_heading, running = command[:, 2] == 0, torch.from_numpy(sim.running)
    length, beyond = torch.ones(size, dtype=torch.long), torch.zeros(size)
    for _ in range(time_limit(terrains[0])):
        command[holds_heading, 2] = steer(sim.state, torch.zeros(size))[holds_heading]
        broken = walkers.step(policy(walkers.observe(command)))
        recorder.capture()
        length += running
        beyond = (beyond + 1) * (sim.state.base_pos[:, 0] > finish)
        running &= ~(broken | trunk_touches(sim.state) | (beyond > _RUN_OUT))
        if not running.any():
            break
    for index, terrain in enumerate(terrains):
        rollout = recorder.rollout(index, int(length[index])).shifted(-shifts[index])
        yield Episode(sim.robot_in(index), terrain, rollout, commands[index])
