"""What teaches a leap: its costs, and the physics steps that it is practised at."""

import pytest
import torch

from mocap2e1.sim.engine import COARSE_SUBSTEPS, SUBSTEPS
from mocap2e1.train.deploy.run_policy import TIMESTEP
from mocap2e1.train.guide import FREE
from mocap2e1.train.leap import drop_cost
from mocap2e1.train.stepping import substeps
from mocap2e1.units import DT

HEAD = 10


@pytest.fixture
def task(make_learner):
    task = make_learner(robots=12).task
    task.begin(taught=False)
    return task


def lead(task, way, since):
    """Lead every robot to a frame, counted from the liftoff of the largest step up or down."""
    guide, lanes = task.episodes.guide, task.lanes
    guide.edge[:] = (way * lanes.rise).argmax()
    frames = lanes.liftoff[guide.edge] + since
    guide.follow_move(torch.arange(12), frames, lanes.y[guide.edge], to_its_end=False)
    return guide, lanes


def cost(task, way, since, shift=0, torque=50):
    guide, lanes = lead(task, way, since)
    state, goal = task.sim.state._replace(torque=torch.zeros(12, 23) + torque), guide.goal()
    return drop_cost(guide, lanes, state, goal._replace(pos=goal.pos + shift), goal)


def test_a_drop_costs_more_if_it_leans_or_stays_near_the_wall(task):
    shift = torch.zeros(12, 13, 3)
    shift[1, HEAD, 0], shift[2, :, 0], shift[3, :, 0] = -0.15, -0.15, 0.15
    exact, leaning, short, far = cost(task, -1, 10, shift)[:4]
    assert min(leaning, short) > exact + 0.3 and far == pytest.approx(0, abs=1e-3)


def test_ankles_must_brace_for_a_landing_and_no_sooner(task):
    landing, flying = (cost(task, -1, since, torque=0) - cost(task, -1, since) for since in (20, 8))
    assert (landing > 0.5).all() and not flying.any()


@pytest.mark.parametrize(("way", "since"), [(1, 15), (-1, -15)])
def test_only_a_drops_flight_has_those_costs(task, way, since):
    assert not cost(task, way, since, shift=-0.2, torque=0).any()


def test_an_episode_that_has_just_climbed_goes_on_to_the_drop(task):
    guide, _ = lead(task, 1, 0)
    guide.frame[:], task.episodes._length[:] = guide.until, 1
    task.episodes.curriculum.is_open[:] = True
    task.episodes.retried[:] = retried = torch.arange(12) < 6
    assert torch.equal(task.episodes.advance(guide.goal()).stranded, retried)


def test_early_and_late_robots_push_off_at_the_runners_step_and_at_evaluations(task):
    counts = substeps(*lead(task, 1, -5), coarse_share=1)
    assert set(counts[::2].tolist()) == set(counts[1::2].tolist()) == {SUBSTEPS, DT / TIMESTEP}


def test_only_walks_take_coarse_steps(task):
    guide, lanes = lead(task, -1, -5)
    assert (substeps(guide, lanes, coarse_share=1) == SUBSTEPS).all()
    guide.frame[:] = FREE
    assert substeps(guide, lanes, 0.75).tolist() == [COARSE_SUBSTEPS] * 9 + [SUBSTEPS] * 3
