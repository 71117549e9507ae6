import weakref
from dataclasses import replace

import numpy as np
import torch

from mocap2e1.library import Library
from mocap2e1.mirror import mirrored
from mocap2e1.motion import Motion
from mocap2e1.robot import e1
from mocap2e1.sim.ground import Ground
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.train.discriminator import StylePrior
from mocap2e1.train.features import height_scan, style_features
from mocap2e1.train.pieces import cut
from mocap2e1.train.references import References

ROBOT, FLAT, MID = e1(), 0, 2


def test_references_are_indexed_by_class_and_mirrored_on_load(references, entries):
    forward, stand = (len(entry.motion) for entry in entries[:2])
    mid = sum(len(piece.motion) for piece in cut(entries[2]))
    assert references.frame_counts.tolist() == [2 * (forward + stand), 0, 2 * mid, 0]
    heads = torch.tensor([FLAT, MID] * 500)
    frames = references.draw(heads)
    assert torch.equal(references.head[frames], heads)
    assert references.motion_id[frames].unique().tolist() == list(range(8))
    image = mirrored(entries[0].terrain, entries[0].motion)[1]
    joints = references.state.joint_pos[references.motion_id == 4]
    np.testing.assert_allclose(joints, image.qpos[:, 7:], atol=1e-6)


def test_references_keep_no_entry_and_no_label_twice(tiny):
    labels = []

    def read(name):
        assert sum(label() is not None for label in labels) <= 1  # the entry before, at most
        entry = Library.open("starter").load(name)
        labels.append(weakref.ref(entry.refined.link_pos))
        return entry

    references = References(ROBOT, map(read, ["stand", "mid-0.60", "forward", "low-0.35"]), tiny)
    assert [label() for label in labels] == [None] * 4
    assert {type(piece.motion) for piece in references.pieces} == {Motion}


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
    scan = height_scan(Ground(entry.terrain), sim.state, tiny.style.scan_stride)
    replayed = style_features(sim.state, scan, as_tensor(ROBOT.effort))
    stored = References(ROBOT, [entry], tiny).features[1:200]  # turned and moved to its edge
    torch.testing.assert_close(replayed[:199], stored, atol=0.005, rtol=0)


def test_the_policys_height_scan_is_the_one_that_rollouts_are_labelled_with(entries):
    rollout, ground = entries[2].refined, Ground(entries[2].terrain)
    scan = height_scan(ground, State.of(ROBOT, rollout), stride=1).numpy()
    assert np.mean(np.abs(scan - rollout.height_scan) > 1e-4) < 1e-3  # a point may lie on an edge


def test_references_policy_and_penalty_all_see_raw_features(references, tiny):
    prior, seen = StylePrior(references, replace(tiny.style, updates=1)), []
    prior.discriminator.trunk.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    centre, heads = prior.discriminator.centre.clone(), torch.full((4000,), MID)
    prior.update(references.windows(references.draw(heads)), heads)
    real, fake = seen
    assert torch.equal(prior.discriminator.centre, centre) and real.requires_grad
    assert abs(real.std() / fake.std() - 1) < 0.15


def test_a_shared_head_judges_all_classes_alike(references, tiny):
    prior = StylePrior(references, replace(tiny.style, shared_head=True))
    windows, flat = references.windows(torch.arange(50)), torch.full((50,), FLAT)
    assert torch.equal(prior.discriminator(windows, flat), prior.discriminator(windows, flat + MID))
