from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap2e1.library import Library
from mocap2e1.robot.names import HANDS, TORSO, link_ids
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train import judging
from mocap2e1.train.courses import COURSES, HEIGHTS

BAND = Terrain((Solid.block((2, 0), (0.5, 3, 0.4)),))
AHEAD = np.array([0.8, 0, 0])


@pytest.fixture
def episode(monkeypatch):
    """Makes 20 s of gliding along x at 0.8 m/s, taken as physical."""
    monkeypatch.setattr(judging, "check_physical", lambda *states: None)
    rollout = Library.open("starter").load("stand").refined[np.zeros(1001, int)]
    rollout.qpos[:, :2] = np.outer(np.linspace(0, 16, 1001), [1, 0])
    return rollout


def test_a_walk_must_last_and_keep_to_its_command(episode):
    assert judging.judge(None, Terrain(), episode, AHEAD) is None
    assert judging.judge(None, Terrain(), episode, np.array([1.0, 0, 0])) == "off the command"
    assert judging.judge(None, Terrain(), episode[:900], AHEAD) == "fell"
    episode.qpos[500, 3:7] = Rotation.from_euler("y", 0.8).as_quat(scalar_first=True)
    assert judging.judge(None, Terrain(), episode, AHEAD) == "fell"


def test_a_turn_on_the_spot_must_keep_its_pace(episode):
    episode.qpos[:, :2] = 0
    turns = Rotation.from_euler("z", np.linspace(0, 10, 1001)[:, None])
    episode.qpos[:, 3:7] = turns.as_quat(scalar_first=True)
    assert judging.judge(None, Terrain(), episode, np.array([0, 0, 0.5])) is None
    assert judging.judge(None, Terrain(), episode, np.array([0, 0, 0.7])) == "off the command"


def test_a_crossing_must_go_over_and_end_on_its_feet(episode):
    assert judging.judge(None, BAND, episode, AHEAD) is None
    assert judging.judge(None, BAND, episode[:200], AHEAD) == "did not get across"
    assert judging.judge(None, BAND, episode.shifted([0, 2, 0]), AHEAD) == "went around an obstacle"
    episode.contact_force[-10, link_ids(HANDS[0]), 2] = 5
    assert judging.judge(None, BAND, episode, AHEAD) == "not on its feet after the exit"
    episode.contact_force[100, link_ids(TORSO), 0] = 5
    assert "torso" in judging.judge(None, BAND, episode, AHEAD)


def test_an_episode_that_does_not_replay_fails(episode, monkeypatch, make_entry):
    monkeypatch.undo()
    assert judging.judge(make_entry().robot, BAND, replace(episode)[:260], AHEAD) == "not physical"


@pytest.mark.parametrize("seed", range(10))
def test_courses_have_their_sizes(seed):
    def bounds(course):
        return COURSES[course].terrain(np.random.default_rng(seed)).packed.bounds

    hybrid = bounds("hybrid")
    for height, (lowest, highest) in zip(sorted(hybrid[:, 1, 2]), HEIGHTS.values(), strict=True):
        assert lowest <= height <= highest
    assert 1.5 <= hybrid[0, 0, 0] <= 3
    assert np.all(np.abs(hybrid[1:, 0, 0] - hybrid[:-1, 1, 0] - 3) <= 0.5)
    height = bounds("ood")[0, 1, 2]
    assert 0.01 <= min(max(low - height, height - high) for low, high in HEIGHTS.values()) <= 0.03
    np.testing.assert_allclose(np.ptp(bounds("top")[0], axis=0)[:2], 1)
