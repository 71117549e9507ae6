"""What makes a robot keep to its command, and to its motors' speeds."""

import math

import pytest
import torch

from mocap2e1.measures.physical import OVERSPEED_PEAK
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.train import rewards
from mocap2e1.train.governor import target_range
from mocap2e1.train.pace import Pace
from mocap2e1.train.trim import trimmed

KNEE, ANKLE = (JOINT_NAMES.index(f"l_leg_{name}_joint") for name in ("knee", "ankle_pitch"))


@pytest.mark.parametrize("command", [(0, 0.2, 0), (0, 0, 0.4), (-0.3, 0, 0)])
def test_a_gait_that_sways_pays_more_than_standing(make_learner, entries, command):
    task = make_learner(entries=entries[:1], robots=2, reference_starts=0).task
    task.begin(taught=False)
    state, pace, wanted, paid = task.sim.state, Pace(2), torch.tensor(command), torch.zeros(2)
    state.base_quat[:] = torch.tensor([1.0, 0, 0, 0])
    for step in range(200):
        going = wanted + torch.tensor([0.1, 0.2, 0.4]) * math.sin(2 * math.pi * step / 40)
        state.link_lin_vel[0, 0, :2], state.link_ang_vel[0, 0, 2] = going[:2], going[2]
        pace.update(state, wanted, torch.zeros(2), task.episodes)
        paid += rewards.obedience(pace.error) / 200
    assert paid[0] > paid[1] + 0.1


def test_a_robot_that_falls_short_is_advised_to_act_as_if_asked_for_more(make_learner):
    learner = make_learner()
    learner.task.begin(taught=False)
    experience, model = learner.ppo.collect(learner.task), learner.policy.model
    error = torch.zeros(*experience.reward.shape, 3)
    error[1, 2, 0] = -0.2
    advice = trimmed(model, experience, error, 0.5)
    faster = experience.observation[1, 2:3].clone()
    faster[:, 0] += 0.2
    assert torch.equal(advice.action[1, 2:3], model.act(faster))
    assert advice.weight[1, 2] == advice.weight.sum() == 0.5


def test_the_trim_waits_for_its_time_also_where_there_is_no_teacher(make_learner, monkeypatch):
    weights = []
    monkeypatch.setattr("mocap2e1.train.learner.trimmed", lambda *given: weights.append(given[-1]))
    learner = make_learner(distil_steps=0, advice=0, advice_steps=100, trim=0.2)
    for _ in range(3):  # of 64 steps each
        learner.update()
    assert weights == pytest.approx([0.2 * 100 / 192])


@pytest.mark.parametrize(("angle", "lead"), [(-0.8, 2), (0.3, -2)])
def test_the_governor_keeps_an_unloaded_ankle_within_its_speed(angle, lead):
    sim, pose = Simulation(e1(), Terrain(), 2), as_tensor(standing_pose(e1())).repeat(2, 1)
    pose[:, 2], pose[:, 7 + KNEE], pose[:, 7 + ANKLE] = 2, 0.9, angle
    sim.place(torch.arange(2), pose, torch.zeros(2, 29))
    targets = pose[:, 7:] + lead * torch.eye(23)[ANKLE]
    bounds = target_range(sim.state.joint_pos, sim.state.joint_vel, torch.zeros(2, 1))
    targets[0] = targets.clamp(*bounds)[0]
    sim.step(targets)
    assert sim.overdrive[0, ANKLE] < OVERSPEED_PEAK < sim.overdrive[1, ANKLE]


def test_the_governor_leaves_a_crouch_all_its_torque():
    angles = 2.0 * torch.eye(23)[None, KNEE]
    (lowest,), (highest,) = target_range(angles, 0 * angles, torch.ones(1, 1))
    assert highest[ANKLE] * e1().gains[ANKLE, 0] > e1().effort[ANKLE]
    assert lowest.isinf().sum() == highest.isinf().sum() == 21
