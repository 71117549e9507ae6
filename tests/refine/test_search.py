import numpy as np
import pytest
import torch

from mocap2e1.library import Library
from mocap2e1.motion import Motion
from mocap2e1.refine import Demonstration
from mocap2e1.refine.coach import load_tracker
from mocap2e1.refine.config import GENERAL_TRACKER
from mocap2e1.refine.search import search
from mocap2e1.refine.trial import run_trial

WALK = Library.open("starter").load("forward")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_search_finds_a_way_where_the_tracker_alone_falls():
    timid = load_tracker(GENERAL_TRACKER)
    timid.to_joints *= 0.1
    demonstration = Demonstration(WALK.terrain, WALK.retargeted[:90])
    assert run_trial(timid, WALK.robot, demonstration).rollout is None
    way = search(timid, WALK.robot, demonstration)
    assert way.qpos.shape == (90, 30)
    assert np.linalg.norm((way.qpos - demonstration.motion.qpos)[:, :3], axis=1).max() < 0.35


def test_the_search_gives_up_on_what_is_impossible():
    rising = WALK.retargeted.qpos[:30].copy()
    rising[:, 2] += np.linspace(0, 3, 30)
    demonstration = Demonstration(WALK.terrain, Motion(rising))
    assert search(load_tracker(GENERAL_TRACKER), WALK.robot, demonstration) is None


def test_a_way_is_followed_but_the_demonstration_is_the_measure():
    tracker, motion = load_tracker(GENERAL_TRACKER), WALK.retargeted[:40]
    near, far = (Demonstration(WALK.terrain, motion.shifted([x, 0, 0])) for x in (0.15, 0.5))
    result = run_trial(tracker, WALK.robot, near, way=motion)
    assert result.searched and result.measures["body_error"] == pytest.approx(0.15, abs=0.03)
    assert run_trial(tracker, WALK.robot, far, way=motion).rollout is None
