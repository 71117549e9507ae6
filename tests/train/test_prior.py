from dataclasses import replace

import numpy as np
import pytest
import torch

from mocap2e1.mirror import mirrored
from mocap2e1.robot import e1
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor
from mocap2e1.train.discriminator import StylePrior
from mocap2e1.train.features import height_scan, style_features
from mocap2e1.train.learner import Learner
from mocap2e1.train.references import References
from mocap2e1.train.task import Locomotion, privileged
from mocap2e1.train.walkers import SENSED

ROBOT, FLAT, MID = e1(), 0, 2


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def references(entries, tiny):
    return References(ROBOT, entries, tiny)


def test_references_are_indexed_by_class_and_mirrored_on_load(references, entries):
    forward, stand, mid = (len(entry.motion) for entry in entries)
    assert references.frame_counts.tolist() == [2 * (forward + stand), 0, 2 * mid, 0]
    heads = torch.tensor([FLAT, MID] * 500)
    frames = references.draw(heads)
    assert torch.equal(references.head[frames], heads)
    assert references.motion_id[frames].unique().tolist() == list(range(6))
    image = mirrored(entries[0].terrain, entries[0].motion)[1]
    joints = references.state.joint_pos[references.motion_id == 3]
    np.testing.assert_allclose(joints, image.qpos[:, 7:], atol=1e-6)


def test_a_head_learns_from_its_own_class_alone(references, tiny):
    prior = StylePrior(references, tiny.style)
    before, heads = prior.discriminator.heads.weight.clone(), torch.full((64,), MID)
    prior.update(references.windows(references.draw(heads)) + 1, heads)
    changed = (prior.discriminator.heads.weight != before).any(dim=1)
    assert changed.tolist() == [False, False, True, False]


def test_the_same_motion_is_paid_on_its_own_terrain_class_only(references, tiny):
    prior = StylePrior(references, replace(tiny.style, updates=300, learning_rate=2e-3))
    walking, flat = references.windows(torch.arange(20, 120)), torch.full((100,), FLAT)
    aloft = references.windows(references.state.base_pos[:, 2].topk(100).indices)
    prior.update(torch.cat([aloft, walking]), torch.cat([flat, flat + MID]))
    reward = prior.discriminator.reward
    assert reward(walking, flat).mean() > reward(walking, flat + MID).mean() + 0.3
    assert reward(aloft, flat + MID).mean() > reward(aloft, flat).mean() + 0.3


def test_a_replayed_reference_has_the_references_features(entries, tiny):
    entry, sim = entries[2], Simulation(ROBOT, entries[2].terrain, len(entries[2].motion) - 1)
    sim.qpos[:], sim.qvel[:] = entry.refined.qpos[:-1], entry.refined.qvel[:-1]
    sim.step(as_tensor(entry.refined.ctrl[:-1]))
    scan = height_scan(entry.terrain, sim.state, tiny.style.scan_stride)
    replayed = style_features(sim.state, scan, as_tensor(ROBOT.effort))
    stored = References(ROBOT, [entry], tiny).features[1 : len(entry.motion)]
    torch.testing.assert_close(replayed, stored, atol=0.005, rtol=0)


def test_no_window_spans_a_restart(references, tiny):
    task, ends = Locomotion(ROBOT, references, tiny), 0
    for _ in range(100):
        outcome = task.step(torch.zeros(tiny.robots, 23))
        ends += int((outcome.failed | outcome.cut).sum())
    windows = task.take_windows()
    limbs = windows[..., :21] / 5  # m from the base
    assert ends > 10 and limbs.diff(dim=2).abs().max() < 0.15
    assert limbs[:, :, -1].diff(dim=0).abs().max() > 0.3


def test_the_observation_is_as_wide_as_its_reflection(references, tiny):
    assert Locomotion(ROBOT, references, tiny).observe().shape[1] == len(SENSED + privileged(tiny))


def test_one_broken_robot_poisons_nothing(entries, tiny):
    learner = Learner(ROBOT, entries, tiny)
    learner.task.sim.qvel[3] = np.nan
    figures = learner.update()
    assert figures["task/breakdowns"] == 1 and np.isfinite(list(figures.values())).all()
    for model in (learner.ppo.model, learner.prior.discriminator):
        assert all(tensor.isfinite().all() for tensor in model.state_dict().values())


def test_flat_motion_from_the_top_of_a_box_starts_on_the_floor(physical_entry, tiny):
    upstairs = replace(physical_entry, class_override="flat")
    task = Locomotion(ROBOT, References(ROBOT, [upstairs], tiny), tiny)
    assert task.sim.state.base_pos[:, 2].max() < 0.82
