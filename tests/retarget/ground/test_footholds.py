"""A foot that keeps still in the air shows no obstacle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.retarget.ground import find_stretches


def assert_flat(human):
    assert not any(stretch.terrain.solids for stretch in find_stretches(human))


@given(st.floats(0.15, 0.6), st.floats(0, 2), st.floats(0, 0.25))
def test_a_foot_held_up_by_a_swaying_dancer(puppet, height, seconds, sway):
    lift, shift = np.array([0.3, 0, height]), np.array([sway, 0, 0])
    person = puppet().move(0.4, l_toe=lift).move(0.3 + seconds, pelvis=shift, l_toe=0.3 * shift)
    assert_flat(person.move(0.4, l_toe=-lift).walk(2).motion())


@given(st.floats(0.2, 0.5), st.floats(0, 1.2))
def test_a_tuck_jump_in_which_the_toes_hover(puppet, tuck, ahead):
    assert_flat(puppet().jump(0, tuck=tuck).jump(ahead, tuck=tuck).motion())


def test_a_hang_from_a_bar(puppet):
    up, overhead = np.array([0, 0, 0.4]), (0, 0, 1.4)
    person = puppet().move(0.5, l_hand=overhead, r_hand=overhead)
    for way, seconds in ((1, 0.3), (0.5, 2), (-0.5, 2), (-1, 0.3)):
        shifts = dict.fromkeys(("pelvis", "l_toe", "r_toe"), way * up)
        person.move(seconds, ("l_hand", "r_hand"), **shifts)
    assert_flat(person.walk(2).motion())


def test_steps_on_pointe(puppet):
    person = puppet().walk(3).step(0.5, 0.15)
    rises = round(50 * person.time) - 15
    person.walk(3).step(0.5, -0.15)
    sinks = round(50 * person.time) + 10
    positions = person.walk(3).motion().positions
    for side in "lr":
        toe, ankle = JOINTS.index(f"{side}_toe"), JOINTS.index(f"{side}_ankle")
        positions[rises:sinks, ankle] = positions[rises:sinks, toe] + (-0.03, 0, 0.14)
    assert_flat(HumanMotion(positions))


@pytest.mark.parametrize("frames", [2, 3, 10])
def test_a_take_too_short_for_any_foothold(puppet, frames):
    (stretch,) = find_stretches(puppet().jump(1).motion()[55 : 55 + frames])
    assert len(stretch.contacts) == frames
    assert not stretch.terrain.solids
    assert not stretch.contacts.touching.any()
