import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.motion import Motion
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, e1
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.viz.diagnosis import Diagnosis, runs

WAIST, WAIST_LINK = JOINT_NAMES.index("waist_yaw_joint"), LINK_NAMES.index("waist_yaw_link")


def diagnose(motion):
    return Diagnosis.of(e1(), Terrain(), motion)


def test_standing_is_clean_and_touches_with_the_feet_alone(standing):
    found = diagnose(Motion(standing))
    assert found.moments == []
    assert not found.levels.any()
    assert np.flatnonzero(found.touching.any(axis=0)).tolist() == link_ids(*FEET)


def test_sunk_feet_turn_red_and_the_deepest_frame_is_flagged(standing):
    standing[40:45, 2] -= [0.01, 0.015, 0.02, 0.015, 0.01]
    found = diagnose(Motion(standing))
    (moment,) = found.moments
    assert (moment.kind, moment.first, moment.peak, moment.last) == ("penetration", 40, 42, 44)
    assert "foot, 20 mm deep" in moment.text
    assert np.flatnonzero(found.levels[42] == 2).tolist() == link_ids(*FEET)


def test_sliding_feet_skate(standing):
    standing[:, 0] = 0.01 * np.clip(np.arange(len(standing)) - 50, 0, 10)
    (moment,) = diagnose(Motion(standing)).moments
    assert (moment.kind, moment.first, moment.last, moment.fault) == ("skating", 50, 59, False)


def test_a_joint_near_its_torque_limit_is_amber_and_at_it_is_flagged(standing, as_rollout):
    rollout = as_rollout(standing)
    rollout.torque[10, WAIST] = 0.95 * e1().effort[WAIST]
    rollout.torque[60:70, WAIST] = -e1().effort[WAIST]
    found = diagnose(rollout)
    assert found.levels[9:12, WAIST_LINK].tolist() == [0, 1, 0]
    assert [(m.kind, m.first, m.joint) for m in found.moments] == [("saturation", 60, WAIST)]


def test_a_joint_at_the_end_of_its_range_is_amber(standing):
    standing[:, 7 + WAIST] = e1().ranges[WAIST, 1] - 0.01
    assert (diagnose(Motion(standing)).levels[:, WAIST_LINK] == 1).all()


def test_overspeed_is_a_fault_only_where_the_motor_drives(standing, as_rollout):
    rollout = as_rollout(standing)
    rollout.qvel[[20, 80], 6 + WAIST] = 1.2 * e1().velocity[WAIST]
    rollout.torque[[20, 80], WAIST] = -1, 1
    (moment,) = diagnose(rollout).moments
    assert (moment.kind, moment.peak) == ("overspeed", 80)
    assert moment.text == "waist yaw, 120% of its limit"


@given(st.lists(st.booleans()))
def test_runs_cover_the_flags_exactly(flags):
    rebuilt = np.zeros(len(flags), bool)
    for first, last in runs(np.array(flags, bool)):
        rebuilt[first : last + 1] = True
    assert rebuilt.tolist() == flags
