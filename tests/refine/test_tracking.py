import numpy as np
import pytest
import torch

from mocap2e1.library import Library
from mocap2e1.mirror import JOINTS, mirrored
from mocap2e1.motion import Motion
from mocap2e1.refine import Demonstration
from mocap2e1.refine.dynamics import needed_torques
from mocap2e1.refine.follow import Followers
from mocap2e1.refine.observation import REFLECTION
from mocap2e1.refine.practice import Practice
from mocap2e1.refine.reference import Reference
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor

ROBOT = e1()
KNEE = JOINT_NAMES.index("l_leg_knee_joint")


@pytest.fixture(scope="module")
def climb():
    entry = Library.open("starter").load("high-1.00")
    return Demonstration(entry.terrain, entry.retargeted)


def test_the_observation_mirrors_as_declared(climb):
    frames = torch.arange(5, len(climb.motion) - 5, 9)
    action = 0.3 * torch.randn(len(frames), 23, generator=torch.Generator().manual_seed(0))

    def observe(demonstration, action):
        sim = Simulation(ROBOT, demonstration.terrain, len(frames))
        robots = Followers(sim, Reference(ROBOT, [demonstration]))
        robots.start(torch.arange(len(frames)), frames, torch.zeros(len(frames)))
        for _ in range(2):
            robots.step(action)
        return robots.observe().numpy()

    seen = observe(climb, action)
    image = observe(Demonstration(*mirrored(*climb)), as_tensor(JOINTS(action.numpy())))
    miss = np.median(np.abs(REFLECTION(seen) - image), axis=0)
    assert np.all(miss <= 0.05 * np.abs(seen).mean(axis=0) + 1e-4)


def test_inverse_dynamics_recovers_a_simulated_jumps_knee_torque():
    entry = Library.open("starter").load("low-0.40")
    found = needed_torques(ROBOT, entry.terrain, entry.refined.qpos)[:, KNEE]
    assert np.corrcoef(found, entry.refined.torque[:, KNEE])[0, 1] > 0.8
    assert found.mean() == pytest.approx(entry.refined.torque[:, KNEE].mean(), rel=0.25)


def test_practice_and_help_go_where_tracking_fails(make_entry):
    torch.manual_seed(0)
    still = make_entry(speed=0)
    leaping = np.tile(still.retargeted.qpos, (2, 1))
    leaping[150:, 0] += 1
    demonstrations = [Demonstration(still.terrain, m) for m in (still.retargeted, Motion(leaping))]
    practice = Practice(ROBOT, Reference(ROBOT, demonstrations), 64)
    for _ in range(20):
        practice.step(torch.zeros(64, 23))
    practice.review()
    assert practice.risk[101 + 140] > 0.4 > 0.05 > practice.risk[:101].max()
    assert not practice.robots.help.any()
    practice.most_help[1] = 1
    for _ in range(20):
        practice.step(torch.zeros(64, 23))
    helped = practice.robots.frames[practice.robots.help > 0]
    assert len(helped) and helped.min() >= 101
