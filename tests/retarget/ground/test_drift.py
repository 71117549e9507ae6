import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground import GroundError, find_stretches
from mocap2e1.terrain import Terrain


def lower_toe(human):
    return np.minimum(human.joint("l_toe")[:, 2], human.joint("r_toe")[:, 2])


def slipped(human, frame, rise):
    """Return a motion whose height jumps within 0.2 s."""
    heights = np.interp(np.arange(len(human)), [frame, frame + 10], [0, rise])
    return HumanMotion(human.positions + np.outer(heights, (0, 0, 1))[:, None])


@given(st.floats(-0.05, 0.05), st.floats(-0.5, 0.5))
def test_a_drifting_walk_stays_on_the_floor(puppet, drift, level):
    person = puppet(level).walk(10).stop().wait(6).walk(10).stop()
    (stretch,) = find_stretches(person.motion(drift))
    assert not stretch.terrain.solids
    assert lower_toe(stretch.human) == pytest.approx(0.03, abs=0.035)


@given(st.floats(-0.02, 0.02))
def test_drift_changes_no_boxs_height(puppet, tops, drift):
    person = puppet().cross(0.3).walk(20).cross(0.45).stop()
    stretches = find_stretches(person.motion(drift))
    assert [top for s in stretches for top in tops(s)] == pytest.approx([0.3, 0.45], abs=0.03)


@pytest.mark.parametrize("ahead", [0, 1.2])
@pytest.mark.parametrize("error", [-0.2, 0.11, 0.2])
def test_a_jump_whose_height_the_suit_misread_lands_on_the_floor(puppet, ahead, error):
    (stretch,) = find_stretches(puppet().jump(ahead, error).wait(1).motion())
    assert not stretch.terrain.solids
    assert lower_toe(stretch.human)[-1] == pytest.approx(0.03, abs=0.01)
    assert "height removed" in stretch.decisions["drift"]


@pytest.mark.parametrize("ahead", [0, 1])
def test_a_misread_jump_down_lands_on_the_floor_beside_the_box(puppet, tops, ahead):
    person = puppet().walk(2).walk(2, 0.5, 0.5).step(0.5).stop().jump(ahead, -0.8)
    (stretch,) = find_stretches(person.wait(1).motion())
    assert tops(stretch) == pytest.approx([0.5, 1.0], abs=0.005)
    assert lower_toe(stretch.human)[-1] == pytest.approx(0.03, abs=0.01)
    assert stretch.terrain.signed_distance(stretch.human.positions).min() > 0


def test_a_walk_on_a_treadmill_covers_ground(puppet):
    walk = puppet().walk(14).motion()[80:]
    spot = HumanMotion(walk.positions - walk.joint("pelvis")[:, None] * (1, 0, 0))
    (stretch,) = find_stretches(spot)
    travel = [np.ptp(human.joint("pelvis")[:, 0]) for human in (stretch.human, walk)]
    assert travel[0] == pytest.approx(travel[1], rel=0.05)
    assert "travel restored" in stretch.decisions["drift"]
    assert np.array_equal(find_stretches(spot, keep_drift=True)[0].human.positions, spot.positions)


def test_keep_drift_takes_a_low_jumps_landing_for_a_box(puppet, tops):
    (stretch,) = find_stretches(puppet().jump(1.2, 0.2).wait(1).motion(), keep_drift=True)
    assert tops(stretch) == pytest.approx([0.2], abs=0.005)
    assert stretch.decisions["drift"] == "none"


def test_a_take_that_is_declared_flat_has_no_box(puppet):
    (stretch,) = find_stretches(puppet().walk(3).step(0.6, 0.3).walk(3).motion(), Terrain())
    assert stretch.decisions["terrain"] == "flat, as given"
    assert lower_toe(stretch.human)[[0, -1]] == pytest.approx(0.03, abs=0.02)


def test_a_broken_take_is_refused_and_its_parts_still_convert(puppet):
    person = puppet().walk(4).stop().wait(1).walk(4).stop()
    broken = slipped(person.motion(), 200, -0.45)
    with pytest.raises(GroundError, match=r"broken at 14\.0 s.*sinks by 0\.45 m.*--start 14\.3"):
        find_stretches(broken, clock=10)
    for part in ({"end": 3.8}, {"start": 4.4}):
        (stretch,) = find_stretches(broken, **part)
        assert not stretch.terrain.solids
        assert lower_toe(stretch.human) == pytest.approx(0.03, abs=0.02)
