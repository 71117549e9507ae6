from itertools import pairwise

import numpy as np
import pytest

from mocap2e1.retarget.ground import GroundError, find_stretches
from mocap2e1.retarget.ground.splitting import LONGEST_STRETCH


@pytest.fixture(scope="module")
def course(puppet):
    """Two boxes, at about 8 and 20 s, in a long walk."""
    return puppet().walk(8).cross(0.3).walk(12).cross(0.45).walk(8).stop().motion()


def assert_covers(stretches, human):
    assert stretches[0].start == 0
    assert stretches[-1].end == pytest.approx(human.duration)
    for earlier, later in pairwise(stretches):
        assert earlier.start < later.start <= earlier.end + 0.021


def t_pose(person, seconds=1.5):
    out = np.array([0, 0.55, 0.58])
    person.move(0.4, l_hand=out, r_hand=out * (1, -1, 1)).wait(seconds)
    return person.move(0.4, l_hand=-out, r_hand=out * (1, 1, -1))


def test_a_take_is_split_into_traversals_and_flat_stretches(course, tops):
    stretches = find_stretches(course)
    assert [np.round(tops(s), 2).tolist() for s in stretches] == [[], [0.3], [], [0.45], []]
    assert_covers(stretches, course)
    for stretch in stretches:
        assert len(stretch.human) == round(50 * (stretch.end - stretch.start)) + 1
        assert stretch.human.joint("pelvis")[[0, -1], 2] == pytest.approx(0.88, abs=0.02)
        assert stretch.contacts.touching[[0, -1]].any(axis=1).all()


def test_start_and_end_pick_one_stretch(course, tops):
    (both,) = find_stretches(course, start=2)
    assert (both.start, both.end) == pytest.approx((2, course.duration))
    assert tops(both) == pytest.approx([0.3, 0.45], abs=0.005)
    assert not tops(find_stretches(course, start=11, end=15)[0])


def test_a_picked_stretch_keeps_what_the_rest_of_the_take_shows(course, tops):
    (on_top,) = find_stretches(course, start=8.2, end=8.4)
    assert tops(on_top) == pytest.approx([0.3], abs=0.005)


@pytest.mark.parametrize(("start", "end"), [(5, 5), (6, 2), (99, None), (float("nan"), None)])
def test_times_that_pick_nothing_are_refused(course, start, end):
    with pytest.raises(GroundError, match=r"runs from 0\.00 to 29\.20 s"):
        find_stretches(course, start=start, end=end)


@pytest.mark.parametrize("rise", [0, 0.25], ids=["floor", "blocks"])
def test_no_stretch_of_an_endless_walk_is_too_long(puppet, rise):
    person = puppet().walk(2).step(0.6, rise)
    for _ in range(30):
        person.step(0.6, rise).step(0.6).step(0.6, -rise).step(0.6)
    stretches = find_stretches(person.motion())
    assert max(len(stretch.human) for stretch in stretches) <= LONGEST_STRETCH
    assert_covers(stretches, person.motion())
    assert all(stretch.contacts.touching.any(axis=1).all() for stretch in stretches)


def test_a_long_walk_upstairs_is_flat_ground(puppet):
    person = puppet().walk(2).walk(4, 0.35, 0.2).walk(45).stop()
    climb, upstairs = find_stretches(person.motion())
    assert len(climb.terrain.solids) == 4
    assert not upstairs.terrain.solids
    assert upstairs.human.joint("l_toe")[:, 2].min() == pytest.approx(0.03, abs=0.01)


def test_t_poses_at_the_ends_are_dropped_and_that_is_said(puppet):
    human = t_pose(t_pose(puppet()).walk(12).stop()).motion()
    (stretch,) = find_stretches(human)
    assert (stretch.start, human.duration - stretch.end) == pytest.approx((2.8, 2.3), abs=0.3)
    assert "--start 0" in stretch.decisions["T-pose"]
    assert len(find_stretches(human, start=0)[0].human) == len(human)


def test_a_take_that_is_mostly_a_t_pose_is_kept(puppet):
    human = t_pose(puppet(), 4).motion()
    assert len(find_stretches(human)[0].human) == len(human)
