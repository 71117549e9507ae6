"""The measures, on motions whose faults are known by construction."""

import numpy as np
import pytest

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.measures.kinematic import frame_measures, measure
from mocap2e1.measures.likeness import jitter, robot_limbs
from mocap2e1.measures.surfaces import find_holds
from mocap2e1.motion import Motion
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.robot.standing import standing_pose
from mocap2e1.terrain import Solid, Terrain

ROBOT, COUNT = e1(), 21
PLANTED = Contacts(np.tile([site.endswith(("heel", "toe")) for site in SITES], (COUNT, 1)))


def standing(height=0.0, speed=0.0, **angles):
    qpos = np.tile(standing_pose(ROBOT), (COUNT, 1))
    qpos[:, 0], qpos[:, 2] = speed * np.arange(COUNT) / 50, qpos[:, 2] + height
    for name, angle in angles.items():
        qpos[:, 7 + JOINT_NAMES.index(f"{name}_joint")] = angle
    return Motion(qpos)


def twin(motion):
    """Return a person whose limbs lie on the robot's."""
    human = HumanMotion(np.zeros((COUNT, len(JOINTS), 3)))
    limbs = robot_limbs(ROBOT, frame_measures(ROBOT, Terrain(), motion.qpos).poses)
    for bone, ends in reversed(list(zip(bones(ROBOT).values(), limbs.swapaxes(0, 1), strict=True))):
        human.joint(bone.start)[:], human.joint(bone.end)[:] = ends.swapaxes(0, 1)
    for side in "lr":
        human.joint(f"{side}_toe")[:] = human.joint(f"{side}_ankle") + np.array([0.1, 0, -0.04])
    return human


def measured(motion, terrain=None, model=None):
    return measure(ROBOT, terrain or Terrain(), motion, twin(model or standing()), PLANTED)


def test_standing_still_is_faultless():
    found = measured(standing())
    for name in (
        "penetration",
        "self_penetration",
        "skating",
        "sole_tilt",
        "off_balance",
        "jitter",
    ):
        assert found[name] == pytest.approx(0, abs=1e-3)
    assert found["support"] == found["source_support"] == found["contact_kept"] == 1


@pytest.mark.parametrize("level", [0.0, 0.4])
def test_penetration_is_the_deepest_overlap(level):
    terrain = Terrain((Solid.block((0, 0), (1, 1, level)),) if level else ())
    assert measured(standing(level - 0.012), terrain)["penetration"] == pytest.approx(
        0.012, abs=1e-4
    )


@pytest.mark.parametrize(("speed", "share"), [(0.09, 0), (0.11, 1)])
def test_skating_begins_at_a_tenth_of_a_metre_a_second(speed, share):
    assert measured(standing(speed=speed))["skating"] == share


@pytest.mark.parametrize(
    ("height", "support", "kept"), [(0.005, 1, 1), (0.015, 0, 1), (0.025, 0, 0)]
)
def test_a_hovering_motion_never_skates_but_loses_support_and_contact(height, support, kept):
    found = measured(standing(height, speed=1.0))
    assert (found["skating"], found["support"], found["contact_kept"]) == (0, support, kept)


def test_a_contact_on_another_surface_is_not_kept():
    terrain = Terrain((Solid.block((2, 0), (1, 1, 0.3)),))
    on_box = standing(0.3).shifted(np.array([2.0, 0, 0]))
    assert measured(on_box, terrain, model=on_box)["contact_kept"] == 1
    assert measured(standing(), terrain, model=on_box)["contact_kept"] == 0


def test_a_hold_knows_its_face_and_rim():
    terrain = Terrain((Solid.block((0, 0), (1, 0.6, 0.3)),))
    hold = find_holds(twin(standing(0.3)), PLANTED, terrain)[0]
    assert hold.plane == pytest.approx([0, 0, 1, -0.3])
    assert sorted(hold.beyond(np.array([0.6, 0, 5]))) == pytest.approx([-1.1, -0.3, -0.3, 0.1])


def test_crossed_legs_are_self_penetration():
    crossed = standing(l_leg_hip_roll=-0.25, r_leg_hip_roll=0.25)
    assert measured(crossed)["self_penetration"] > 0.01


def test_ranges_and_speeds_are_shares_of_the_limits():
    found = measured(standing(waist_yaw=0.12 * (np.arange(COUNT) - 10)))
    assert found["speed_use"] == pytest.approx(6 / 12)
    assert measured(standing(waist_yaw=1.1 * 1.57))["range_use"] == pytest.approx(1.1)


def test_limb_error_and_sole_tilt_are_angles():
    plain = measured(standing())
    bent = measured(standing(l_arm_elbow_pitch=-0.8, l_leg_ankle_roll=0.1))
    assert bent["limb_error"] == pytest.approx(0.8 / 8, abs=plain["limb_error"] + 0.002)
    assert bent["sole_tilt"] == pytest.approx(0.1 / 2, abs=0.002)


def test_standing_on_one_leg_without_leaning_is_off_balance():
    assert measured(standing(l_leg_knee=1.5))["off_balance"] == 1


def test_jitter_is_noise_and_not_motion():
    curve = np.outer(np.arange(2000.0) ** 2, [1e-3, 0, 0])
    noise = np.random.default_rng(0).normal(0, 0.001, curve.shape)
    assert jitter(curve) == pytest.approx(0, abs=1e-9)
    assert jitter(curve + noise) == pytest.approx(0.001 * np.sqrt(3 * 18 / 35), rel=0.05)
