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
def led(make_learner):
    """Lead every robot to a frame, counted from the liftoff of a step up or down."""
    task = make_learner(robots=12).task
    guide, lanes = task.episodes.guide, task.lanes

    def lead(way, since):
        guide.edge[:] = (way * lanes.rise).argmax()
        frames = lanes.liftoff[guide.edge] + since
        guide.follow_move(torch.arange(12), frames, lanes.y[guide.edge], to_its_end=False)
        return guide, lanes

    return lead


def test_a_drop_costs_more_if_it_leans_or_stays_near_the_wall(led):
    guide, lanes = led(-1, 15)
    goal = guide.goal()
    pos = goal.pos.clone()
    pos[1, HEAD, 0] -= 0.15
    pos[2, :, 0] -= 0.15
    pos[3, :, 0] += 0.15
    exact, leaning, short, far = drop_cost(guide, lanes, goal._replace(pos=pos), goal)[:4]
    assert min(leaning, short) > exact + 0.3 and far == 0


@pytest.mark.parametrize(("way", "since"), [(1, 15), (-1, -15)])
def test_only_a_drops_flight_has_that_cost(led, way, since):
    guide, lanes = led(way, since)
    goal = guide.goal()
    assert not drop_cost(guide, lanes, goal._replace(pos=goal.pos - 0.2), goal).any()


def test_early_and_late_robots_push_off_at_the_runners_step_and_at_evaluations(led):
    counts = substeps(*led(1, -5), coarse_share=1)
    assert set(counts[::2].tolist()) == set(counts[1::2].tolist()) == {SUBSTEPS, DT / TIMESTEP}


def test_only_walks_take_coarse_steps(led):
    guide, lanes = led(-1, -5)
    assert (substeps(guide, lanes, coarse_share=1) == SUBSTEPS).all()
    guide.frame[:] = FREE
    assert substeps(guide, lanes, 0.75).tolist() == [COARSE_SUBSTEPS] * 9 + [SUBSTEPS] * 3
