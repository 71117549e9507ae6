import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from mocap2e1.refine.body import BodyReader
from mocap2e1.robot import e1
from mocap2e1.sim.ground import Ground
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train.candidates import HAND, KNEE, Candidates, quality
from mocap2e1.train.support import Support, attraction

SIDES = [((x, 0), (0.5, 3, 0.6)) for x in (-1.25, 1.25)]
FRAME = Terrain(
    tuple(Solid.block(*b) for b in SIDES + [(c[::-1], (3, 0.5, 0.6)) for c, _ in SIDES])
)


@pytest.fixture(scope="module")
def hands():
    return Candidates(Ground(FRAME), HAND)


def test_a_frames_open_centre_is_no_surface(hands):
    assert hands.points[:, :2].abs().amax(dim=1).min() > 1
    np.testing.assert_allclose(hands.points[:, 2], 0.6)


def test_a_footprint_that_overhangs_is_rejected_and_the_middle_is_best():
    places = torch.tensor([(x, 0) for x in (-1.25, -1.42, -1.445, -1.55, 0)])
    assert quality(Ground(FRAME), HAND, places).tolist() == [1, 0.25, 0, 0, 0]
    assert quality(Ground(FRAME), KNEE, places)[2] > 0


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(0.1, 1.3), st.floats(0.2, 1.6), st.floats(-3, 3))
def test_candidates_are_apart_few_and_wholly_on_a_top_of_the_right_height(height, depth, yaw):
    terrain = Terrain((Solid.block((0.3, -0.2), (depth, 1.2, height), yaw),))
    points = Candidates(Ground(terrain), HAND).points.numpy()
    assert bool(len(points)) == (0.3 <= height <= 1.1)
    corners = points[:, None, :2] + np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * [0.06, 0.04]
    np.testing.assert_allclose(terrain.height(corners), height, atol=1e-9)
    assert pdist(points).min(initial=1) > 0.0999
    assert np.unique(np.floor(points[:, :2]), axis=0, return_counts=True)[1].max(initial=0) <= 32


def test_only_candidates_within_the_ellipsoid_are_in_reach(hands):
    roots = torch.tensor([(-1.85, 0, 0.8), (-1.85, 0, 0.8), (-2.6, 0, 0.9)])
    points, scores = hands.in_reach(
        roots, roots + torch.tensor([0.4, 0, -0.2]), torch.tensor([0, np.pi / 2, 0])
    )
    assert (scores > 0).sum(axis=1).tolist() == [8, 0, 0]  # facing it; side on; too far
    assert ((points[0] - roots[0]) / torch.tensor(HAND.reach)).norm(dim=1).max() <= 1


def test_attraction_is_to_the_better_of_two_holds_and_not_to_the_gap():
    points, ends = torch.tensor([(-0.2, 0, 0), (0.2, 0, 0)]), torch.linspace(-0.2, 0.2, 3)
    ends = torch.nn.functional.pad(ends[:, None], (0, 2))
    better, gap, worse = attraction(ends, points, torch.tensor([1.0, 0.25]))
    assert better > worse > gap > 0 == attraction(ends[0], points, torch.zeros(2))


def test_a_climb_is_paid_for_its_holds_and_a_walk_is_not(make_learner, references):
    lanes = make_learner(courses=[references.pieces[2].terrain]).task.lanes
    edge = (lanes.is_own & (lanes.rise > 0)).nonzero()[0]
    first, liftoff = int(references.first[lanes.launch[edge]]), int(lanes.liftoff[edge])
    reader, paid = BodyReader(e1(), lanes.terrain), {}
    for use_candidates in (True, False):
        support, rewards = Support(lanes, 1, use_candidates), []
        for frame in range(first, int(lanes.finish[edge])):
            state = references.state.rows(torch.tensor([frame]))
            shift = lanes.shift[edge] + lanes.y[edge] * torch.eye(3)[1]
            state.qpos[:, :3] += shift
            state.link_pos.add_(shift)
            rewards.append(float(support.reward(state, reader.read(state), edge)))
        paid[use_candidates] = np.array(rewards)
    leaning = slice(liftoff - first + 20, liftoff - first + 35)
    assert not paid[True][:20].any() and paid[True][-1] == 0
    assert paid[True][leaning].mean() > 0.3 > paid[False][leaning].mean() > 0
