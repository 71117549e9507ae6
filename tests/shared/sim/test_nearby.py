import numpy as np
import torch

from mocap2e1.robot import e1
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim import nearby
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Solid, Terrain

ROBOT = e1()


def clusters(rng, count):
    """Pairs of turned boxes, 6 m apart, and one wedge."""
    solids = [
        Solid.block((6 * n + rng.uniform(0.5, 1.2), y), rng.uniform(0.2, 0.7, 3), rng.uniform(0, 3))
        for n in range(count)
        for y in (-0.25, 0.25)
    ]
    wedge = np.array([[x, y, z] for y in (-1, 1) for x, z in ((0.3, 0), (0.6, 0), (0.6, 0.3))])
    return Terrain((*solids, Solid(wedge)))


def tumble(terrain, count):
    """Throw a robot at each cluster, and then at another. Return all the poses."""
    sim, poses = Simulation(ROBOT, terrain, count), []
    for turn in (0, 5):
        qpos, qvel = np.tile(standing_pose(ROBOT), (count, 1)), np.zeros((count, 29))
        qpos[:, 0], qvel[:, 0] = 6 * np.roll(np.arange(count), turn) - 0.3, 3
        sim.place(torch.arange(count), as_tensor(qpos), as_tensor(qvel))
        for _ in range(25):
            sim.step(as_tensor(ROBOT.default_angles).expand(count, -1))
            poses.append(sim.qpos.copy())
    return np.array(poses)


def test_robots_meet_the_same_boxes_as_in_the_whole_scene(monkeypatch):
    terrain = clusters(np.random.default_rng(0), 12)
    assert len(nearby.NearbyBoxes(terrain, 12).stand_in.solids) == 3
    with_slots = tumble(terrain, 12)
    monkeypatch.setattr(nearby, "_WORTHWHILE", 1000)
    assert np.abs(tumble(terrain, 12) - with_slots).max() < 1e-4
    assert np.abs(tumble(Terrain(), 12) - with_slots).max(axis=(0, 2)).min() > 0.1
