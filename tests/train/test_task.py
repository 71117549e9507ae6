from dataclasses import replace

import numpy as np
import pytest
import torch

from mocap2e1.library import Library
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train import PRESETS, SupportConfig, truth
from mocap2e1.train.moments import Setbacks
from mocap2e1.train.perception import sensed
from mocap2e1.train.task import privileged
from mocap2e1.train.tuition import Tuition

FLAT, MID = 0, 2


def rest(task):
    return torch.zeros(task.sim.size, 23)


def test_privileged_state_leaves_the_action_unchanged(make_learner, tiny):
    learner = make_learner()
    learner.update()
    model, seen, width = learner.policy.model, learner.task.observe(), len(sensed(tiny.perception))
    assert seen.shape[1] == width + len(privileged(tiny))
    changed = torch.cat([seen[:, :width], torch.randn_like(seen[:, width:])], dim=1)
    assert torch.equal(model.act(changed), model.act(seen))
    assert not torch.equal(*(model.value(model.normaliser(rows)) for rows in (seen, changed)))


def test_the_actors_input_owes_nothing_to_the_guide_or_the_bases_velocity(make_learner):
    task = make_learner().task
    task.begin(taught=False)
    walkers, command, rows = task.walkers, task.episodes.commands.value, []
    memory = [part.clone() for part in walkers.memory]
    for _ in range(2):
        torch.manual_seed(1)
        rows.append(walkers.observe(command))
        for part, kept in zip(walkers.memory, memory, strict=True):
            part.copy_(kept)
        task.sim.state.qvel[:, :3] += 1
        task.sim.state.contact_force.add_(50)
        task.episodes.guide.edge += 1
    assert torch.equal(*rows)


def test_no_window_spans_a_restart(make_learner):
    task, ends = make_learner().task, 0
    task.begin(taught=False)
    for _ in range(100):
        outcome = task.step(rest(task))
        ends += int((outcome.failed | outcome.cut).sum())
    limbs = torch.stack([lesson.window for lesson in task.lessons])[..., :21] / 5  # m from the base
    assert ends > 10 and limbs.diff(dim=2).abs().max() < 0.2
    assert limbs[:, :, -1].diff(dim=0).abs().max() > 0.3


def test_the_terrain_at_hand_picks_the_head(make_learner):
    task = make_learner(robots=64).task
    task.begin(taught=False)
    gaps = (task.lanes.x[task.episodes.guide.edge] - task.sim.state.base_pos[:, 0]).abs()
    task.step(rest(task))
    head = task.lessons[0].head
    assert set(head[gaps < 1].tolist()) == {MID} and set(head[gaps > 100].tolist()) == {FLAT}


def test_one_broken_robot_poisons_nothing(make_learner):
    learner = make_learner()
    learner.update()
    learner.task.sim.qvel[3] = np.nan
    figures = learner.update()
    assert figures["task/breakdowns"] == 1 and np.isfinite(list(figures.values())).all()
    for model in (learner.policy, learner.prior.discriminator):
        assert all(tensor.isfinite().all() for tensor in model.state_dict().values())


def test_flat_motion_from_the_top_of_a_box_starts_on_the_floor(make_learner, physical_entry):
    task = make_learner(entries=[replace(physical_entry, class_override="flat")]).task
    task.begin(taught=False)
    assert task.sim.state.base_pos[:, 2].max() < 0.82


def test_stairs_are_practised_on_their_own_terrain(make_learner, entries):
    stairs = replace(entries[2], class_override="stairs")
    task = make_learner(entries=[stairs], classes=("flat", "stairs"), robots=64).task
    task.begin(taught=True)
    x, y, z = task.sim.state.base_pos.T
    assert task.episodes.guide.following.all() and z.max() > 1.1
    assert (z.numpy() - task.lanes.terrain.height(torch.stack([x, y], 1).numpy())).max() < 1.5


def test_the_trackers_get_robots_over_obstacles_that_are_not_their_own(make_learner):
    learner = make_learner(robots=96)
    task = learner.task
    task.begin(taught=True)
    tuition, failures = Tuition(task, learner.references, learner.trackers), 0
    for _ in range(200):
        task.walkers.late.zero_()
        failures += int(tuition.step(tuition.present.action).failed.sum())
    assert failures <= 12 and task.episodes.curriculum.success.sum() > 0.8


def test_a_late_robot_is_advised_a_step_ahead(make_learner):
    learner = make_learner()
    learner.task.begin(taught=True)
    tuition = Tuition(learner.task, learner.references, learner.trackers)
    before = tuition.present.action
    tuition.step(before)
    (advice,) = tuition.take_advice(1).action
    torch.testing.assert_close(advice[::2], before[::2])
    torch.testing.assert_close(advice[1::2], tuition.present.action[1::2])


def test_heights_open_as_their_neighbours_are_mastered(make_learner):
    task = make_learner().task
    curriculum, rise = task.episodes.curriculum, task.lanes.rise
    assert (rise[curriculum.draw(300)].abs() - 0.6).abs().max() < 0.07
    curriculum.record(curriculum.is_open.nonzero()[:, 0].repeat(40), crossed=True)
    curriculum.review()
    assert 0.1 < (rise[curriculum.draw(300)].abs() - 0.6).abs().max() < 0.2


def test_the_users_course_gets_half_of_the_practice(make_learner):
    task = make_learner(courses=[Terrain((Solid.block((0.4, 0), (0.8, 2, 0.73)),))]).task
    rises = task.lanes.rise[task.episodes.curriculum.draw(1000)]
    assert ((rises.abs() - 0.73).abs() < 1e-4).float().mean() == pytest.approx(0.5, abs=0.06)


def test_a_retry_brings_back_a_moment_before_the_failure():
    clock = torch.zeros(2, dtype=torch.long)
    setbacks = Setbacks([clock])
    for step in range(1, 200):
        clock[:] = step
        setbacks.watch(torch.full((2, 30), float(step)), torch.zeros(2, 29))
    setbacks.note(torch.arange(2), ages=torch.tensor([5, 70]))  # the first has no such moment
    qpos, _, lead, others = setbacks.draw(2)
    setbacks.restore(torch.arange(2), others)
    assert set(clock.tolist()) == set(qpos.flatten().tolist()) <= {135, 150}
    assert torch.equal(clock + lead, torch.full((2,), 199))


def test_drills_start_in_a_crouch_before_a_leap_and_leave_half_of_the_robots_late(
    make_learner, monkeypatch
):
    monkeypatch.setattr("mocap2e1.train.moments._FEWEST", 1)
    task = make_learner(drills=1, retries=0).task
    episodes, guide, everyone = task.episodes, task.episodes.guide, torch.arange(task.sim.size)
    task.begin(taught=False)
    guide.edge[:] = (task.lanes.rise > 0).nonzero()[0]
    for _ in range(20):
        guide.frame[:] = task.lanes.liftoff[guide.edge] - everyone
        task.walkers.late[:] = 1
        episodes.renew(everyone < 0, everyone < 0)
    episodes.renew(everyone < 0, everyone >= 0)
    assert episodes.retried.all() and (task.lanes.liftoff[guide.edge] - guide.frame).min() >= 12
    task.begin(taught=True)
    assert task.walkers.late.mean() == 0.5


def test_a_robot_that_loses_its_move_fails_before_the_edge_and_goes_on_beyond_it(make_learner):
    task, both = make_learner(robots=2, retries=0, drills=0).task, torch.arange(2)
    task.begin(taught=False)
    lanes, guide = task.lanes, task.episodes.guide
    guide.edge[:] = edge = (lanes.rise < 0).nonzero()[0, 0]
    guide.follow_move(both, lanes.launch[guide.edge], lanes.y[guide.edge], to_its_end=False)
    poses = as_tensor(standing_pose(task.sim.robot)).repeat(2, 1)
    poses[:, 0], poses[:, 1] = lanes.x[edge] + torch.tensor([-2.0, 1.0]), lanes.y[edge]
    task.walkers.start(both, poses, torch.zeros(2, 29))
    outcome = task.step(rest(task))
    assert outcome.failed.tolist() == [True, False] and not outcome.cut.any()
    assert outcome.reward[1] < -30 and guide.edge[1] == edge + 1 and not guide.following[1]


def test_a_high_leap_pays_more_than_waiting_for_it(make_learner):
    """Otherwise the robot stays in its crouch."""
    learner = make_learner(entries=[Library.open("starter").load("high-1.00")], robots=64)
    task, guide = learner.task, learner.task.episodes.guide
    task.begin(taught=True)
    tuition, leaping, paid = Tuition(task, learner.references, learner.trackers), [], []
    for _ in range(150):
        task.walkers.late.zero_()
        since = guide.frame - task.lanes.liftoff[guide.edge]
        leaping.append((task.lanes.rise[guide.edge] > 0) & (since > -8) & (since < 28))
        paid.append(tuition.step(tuition.present.action).reward)
    assert torch.stack(paid)[torch.stack(leaping)].mean() > 0


def test_the_papers_preset_has_the_papers_sizes():
    paper = PRESETS["paper"]
    assert len(sensed(paper.perception)) == 129 + 1  # and the constant for handedness
    assert (paper.robots * paper.ppo.horizon, paper.experts, paper.style.window) == (98_304, 4, 4)
    weights = [paper.support.weights(update * 98_304) for update in (0, 20_000, 22_000, 30_000)]
    np.testing.assert_allclose(weights, [(0, 1), (0.1, 1), (0.55, 0.75), (1, 0.5)])


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_learns_through_the_one_code_path(make_learner, name):
    preset = PRESETS[name]
    support = preset.support and replace(preset.support, start=1)
    style, ppo = (
        replace(preset.style, batch=16, updates=1),
        replace(preset.ppo, horizon=6, epochs=1),
    )
    distil = min(preset.distil_steps, 1)
    learner = make_learner(
        preset, robots=8, support=support, style=style, ppo=ppo, distil_steps=distil
    )
    before = [weight.clone() for weight in learner.policy.parameters()]
    figures = [learner.update() for _ in range(2)][-1]
    assert np.isfinite(list(figures.values())).all()
    assert not any(map(torch.equal, before, learner.policy.parameters()))
    assert bool(learner.task.alpha) == isinstance(support, SupportConfig)


def test_more_robots_get_more_batches_and_bolder_updates_and_fewer_get_the_same():
    ours = PRESETS["default"]
    many, few = ours.with_robots(16 * ours.robots), ours.with_robots(ours.robots // 4)
    assert many.ppo.minibatches == 6 and many.ppo.target_kl == 4 * ours.ppo.target_kl
    assert few == replace(ours, robots=ours.robots // 4)


def test_only_a_robot_that_walks_up_to_an_edge_is_approaching_it(make_learner):
    task = make_learner(robots=4).task
    lanes, state = task.lanes, task.sim.state
    edge = (lanes.rise > 0).nonzero()[0].repeat(4)
    state.base_pos[:, 0] = lanes.x[edge] - torch.tensor([2.0, 0.9, 0.2, -0.3])
    rows = truth.truth(state, lanes, edge, task.walkers.late)
    assert truth.is_approaching(rows).tolist() == [False, True, False, True]


@pytest.mark.parametrize(("steps", "moves"), [(13e6, True), (100e6, False)])
def test_the_normaliser_holds_still_late_in_a_run(make_learner, steps, moves):
    learner = make_learner()
    learner.ppo.steps, normaliser = int(steps), learner.policy.model.normaliser
    learner.update()
    before = normaliser.mean.clone()
    learner.update()
    assert torch.equal(normaliser.mean, before) != moves


@pytest.mark.parametrize(("steps", "drills", "cost"), [(5e6, 0.15, 1), (99e6, 0.45, 2)])
def test_a_young_policy_gets_fewer_drills_and_pays_less_for_a_fall(
    make_learner, monkeypatch, steps, drills, cost
):
    learner, paid = make_learner(distil_steps=0), []
    learner.ppo.steps = int(steps)
    monkeypatch.setattr("mocap2e1.train.task.trunk_touches", lambda state: torch.arange(16) < 8)
    monkeypatch.setattr(learner.ppo, "update", lambda seen, *_: paid.append(seen.reward) or {})
    learner.update()
    assert learner.task.episodes.drills == pytest.approx(drills)
    assert paid[0][:, :8].median() == pytest.approx(-cost, abs=0.1)
