import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground import find_stretches
from mocap2e1.terrain.classes import classify

yaws = st.floats(-np.pi, np.pi)


def assert_carries_and_clears(stretch):
    """Every planted sole lies whole on a top, and no joint is ever inside a solid."""
    human, terrain = stretch.human, stretch.terrain
    assert terrain.signed_distance(human.positions).min() > 0
    for side in "lr":
        planted = stretch.contacts.site(f"{side}_toe")
        toe, ankle = (human.joint(f"{side}_{joint}")[planted] for joint in ("toe", "ankle"))
        along = (toe - ankle)[:, :2] @ (1, 1j) / 0.13
        for corner in (0.04 + 0.05j, 0.04 - 0.05j, -0.15 + 0.05j, -0.15 - 0.05j):
            place = toe[:, :2] @ (1, 1j) + corner * along
            ground = terrain.height(np.column_stack([place.real, place.imag]))
            assert ground == pytest.approx(toe[:, 2] - 0.03, abs=0.03)


@given(st.floats(0.16, 0.5), yaws)
def test_a_crossed_box_has_its_height_and_room_for_each_sole(puppet, tops, height, yaw):
    (stretch,) = find_stretches(puppet().cross(height).stop().motion(yaw=yaw))
    assert tops(stretch) == pytest.approx([height], abs=0.005)
    assert stretch.terrain.solids[0].box
    assert_carries_and_clears(stretch)


@given(st.integers(3, 8), st.floats(0.15, 0.22), st.sampled_from([1, -1]), yaws)
def test_stairs_get_one_box_a_step(puppet, tops, count, rise, way, yaw):
    person = puppet(max(-way, 0) * count * rise).walk(2).walk(count, 0.35, way * rise)
    (stretch,) = find_stretches(person.walk(1).stop().motion(yaw=yaw))
    assert tops(stretch) == pytest.approx(rise * np.arange(1, count + 1), abs=0.005)
    assert stretch.terrain.signed_distance(stretch.human.positions).min() > 0
    assert classify(stretch.terrain, stretch.human.joint("pelvis")) == "stairs"


@given(yaws)
def test_the_terrain_turns_with_the_take(puppet, yaw):
    person = puppet().walk(2).walk(3, 0.35, 0.2).stop()
    straight, turned = (find_stretches(person.motion(yaw=y))[0].terrain for y in (0, yaw))
    places = np.random.default_rng(0).uniform((0, -1), (3, 1), (500, 2))
    moved = (places @ (1, 1j) * np.exp(1j * yaw))[:, None].view(float)
    assert np.isclose(turned.height(moved), straight.height(places)).mean() > 0.99


def test_a_ramp_becomes_a_slope(puppet):
    person = puppet().walk(4).walk(8, 0.5, 0.08).walk(4).stop()
    (stretch,) = find_stretches(person.motion())
    assert classify(stretch.terrain, stretch.human.joint("pelvis")) == "slope"
    assert stretch.terrain.height([(1.5, 0), (4.2, 0), (7, 0)]) == pytest.approx(
        [0, 0.32, 0.64], abs=0.02
    )


def test_a_box_that_is_jumped_onto_is_found(puppet, tops):
    (stretch,) = find_stretches(puppet().jump(0.8, 0.4).jump(0.9, -0.4).motion())
    assert tops(stretch) == pytest.approx([0.4], abs=0.005)
    assert_carries_and_clears(stretch)


def test_the_floor_between_two_boxes_stays_free(puppet, tops):
    person = puppet().walk(2).step(0.6, 0.3).step(0.5, -0.3)
    person.step(0.1).step(0.5, 0.3).step(0.6, -0.3)
    (stretch,) = find_stretches(person.stop().motion(), start=0)
    assert tops(stretch) == pytest.approx([0.3, 0.3], abs=0.005)
    assert_carries_and_clears(stretch)


def test_a_top_reaches_under_the_hands_that_lean_on_it(puppet):
    person, hands = puppet().walk(2).stop(), ("l_hand", "r_hand")
    person.move(0.6, pelvis=(0, 0, -0.2), l_hand=(0.7, 0.2, -0.27), r_hand=(0.7, -0.2, -0.27))
    leaning = round(50 * person.time) + 5
    person.step(0.6, 0.5, planted=hands).step(0, planted=hands)
    person.move(0.6, l_hand=(-0.1, -0.2, 0.77), r_hand=(-0.1, 0.2, 0.77)).wait(0.5)
    (stretch,) = find_stretches(person.motion())
    for hand in hands:
        assert stretch.contacts.site(hand)[leaning : leaning + 50].all()
        palm = stretch.human.joint(hand)[leaning, :2] + 0.06 * np.array([(1, 1), (-1, -1)])
        assert stretch.terrain.height(palm) == pytest.approx(0.5, abs=0.005)


def test_a_vault_gives_a_box_that_no_foot_touched(puppet, tops):
    person, hands = puppet().walk(2).stop(), ("l_hand", "r_hand")
    person.move(0.4, l_hand=(0.6, 0, -0.07), r_hand=(0.6, 0, -0.07))
    up, over, down = (0, 0, 0.8), (1, 0, 0), (0.1, 0, -0.8)
    person.move(0.2, hands, pelvis=(0.1, 0, 0.4), l_toe=up, r_toe=up)
    person.move(0.3, hands, pelvis=over, l_toe=over, r_toe=over)
    person.move(0.3, pelvis=(0, 0, -0.4), l_toe=down, r_toe=down, l_hand=over, r_hand=over)
    (stretch,) = find_stretches(person.walk(2).motion())
    assert tops(stretch) == pytest.approx([0.7], abs=0.01)
    assert stretch.contacts.site("l_hand").any()


def test_a_body_held_up_on_its_arms_shows_a_top(puppet, tops):
    person, hands = puppet().walk(2).stop(), ("l_hand", "r_hand")
    person.move(0.4, l_hand=(0.45, 0, 0.23), r_hand=(0.45, 0, 0.23))
    up = dict.fromkeys(("pelvis", "l_toe", "r_toe"), (0, 0, 0.3))
    down = dict.fromkeys(up, (0, 0, -0.3))
    person.move(0.4, hands, **up).wait(1).move(0.4, hands, **down).wait(0.5)
    (stretch,) = find_stretches(person.motion())
    assert tops(stretch) == pytest.approx([1.0], abs=0.01)


@pytest.mark.parametrize(("back", "seats"), [(0.4, [0.45]), (0.1, [])], ids=["sit", "squat"])
def test_sitting_gives_a_seat_and_squatting_does_not(puppet, tops, back, seats):
    down = np.array([-back, 0, -0.33])
    person = puppet().move(1, pelvis=down).wait(1.5).move(1, pelvis=-down).wait(0.5)
    (stretch,) = find_stretches(person.motion())
    assert tops(stretch) == pytest.approx(seats, abs=0.01)
    assert stretch.contacts.site("seat")[100] == bool(seats)


@pytest.mark.parametrize(("offset", "top"), [(0.04, 0.43), (0.0, 0.4), (-0.2, 0.4)])
def test_tops_are_measured_from_the_files_floor_only_under_a_mat(puppet, tops, offset, top):
    raised = puppet().cross(0.4).motion().positions + np.array([0, 0, offset])
    (stretch,) = find_stretches(HumanMotion(raised))
    assert tops(stretch) == pytest.approx([top], abs=0.005)
