"""The faults that users of other retargeters report, each on a motion that brings it out."""

from itertools import pairwise

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.measures.kinematic import frame_measures
from mocap2e1.measures.likeness import human_limbs, limb_errors, robot_limbs
from mocap2e1.mocap import ReadOptions, read_clip, synthetic
from mocap2e1.retarget import pipeline, retarget, solver
from mocap2e1.retarget.vectors import eased, unit
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.terrain import Solid, Terrain

ROBOT, FEET, ARMS = e1(), [6, 12], slice(20, 30)
DOWN, SIDEWAYS, FORWARD, UP = np.array([(0, 0.15, -1), (0, 1, 0), (1, 0, 0), (0, 0.3, 1)])


@pytest.fixture(scope="module")
def walked(fit):
    return fit(synthetic.walk())


def frames_of(fitted):
    return frame_measures(ROBOT, fitted.terrain, fitted.motion.qpos)


def through(*directions, frames=50):
    """Return unit vectors that ease through some directions."""
    share = eased(np.arange(frames) / frames)[:, None]
    legs = [a + share * (np.subtract(b, a)) for a, b in pairwise(directions)]
    return unit(
        np.vstack([np.tile(directions[0], (20, 1)), *legs, np.tile(directions[-1], (20, 1))])
    )


def with_arms(standing, upper_arm, forearm):
    """Return a standing person whose left arm follows these directions; the right mirrors it."""
    human = standing(len(upper_arm))
    for side, mirror in (("l", 1), ("r", [1, -1, 1])):
        human.joint(f"{side}_elbow")[:] = human.joint(f"{side}_shoulder") + 0.3 * upper_arm * mirror
        human.joint(f"{side}_wrist")[:] = human.joint(f"{side}_elbow") + 0.26 * forearm * mirror
        human.joint(f"{side}_hand")[:] = human.joint(f"{side}_wrist") + 0.09 * forearm * mirror
    return human


def test_a_walk_meets_every_target_and_keeps_its_balance(walked, assert_clean):
    assert_clean(walked)
    assert walked.measures["off_balance"] == 0
    assert len(walked.motion) == len(synthetic.walk())


def test_a_raised_walk_stands_on_the_floor(tmp_path, fit, assert_clean):
    np.save(tmp_path / "raised.npy", synthetic.walk().positions + np.array([0, 0, 0.1]))
    (tmp_path / "joints.txt").write_text("\n".join(JOINTS))
    clip = read_clip(tmp_path / "raised.npy", ReadOptions(fps=50, skeleton=tmp_path / "joints.txt"))
    fitted = fit(clip.motion)
    assert_clean(fitted)
    assert np.abs(frames_of(fitted).terrain_distance[:, FEET].min(axis=1)).max() < 0.003


def test_a_tall_fast_actor_does_not_skate_and_travels_by_the_robots_legs(fit, assert_clean):
    human = synthetic.walk(speed=1.8)
    short, tall = fit(human), fit(HumanMotion(human.positions * 1.2))
    assert_clean(tall)
    assert frames_of(tall).foot_down.any(axis=1).mean() > 0.9
    assert tall.scale == pytest.approx(short.scale / 1.2)
    travel = np.ptp(human.joint("pelvis")[:, 0]) * short.scale
    assert np.ptp(tall.motion.qpos[:, 0]) == pytest.approx(travel, abs=0.04)


def test_soles_lie_flat_in_stance_and_still_roll_over_heel_and_toe(walked):
    frames = frames_of(walked)
    pitch = -frames.poses.rotation[:, FEET, 2, 0][frames.foot_down]
    assert np.mean(np.abs(pitch) < 0.01) > 0.5
    assert pitch.max() > 0.3
    assert pitch.min() < -0.04


def test_a_slow_wave_stays_smooth(standing, fit, assert_clean):
    sway = 0.5 * np.sin(np.arange(200) / 16)
    forearm = unit(np.column_stack([np.full(200, 0.3), sway, np.ones(200)]))
    fitted = fit(with_arms(standing, unit(np.tile([0.4, 1, 0], (200, 1))), forearm))
    assert_clean(fitted)
    assert np.abs(np.diff(fitted.motion.qpos[:, 7:], 3, axis=0)).max() < 0.001
    assert fitted.measures["jitter"] < 2e-5


@pytest.mark.parametrize(
    "way",
    [
        (SIDEWAYS, FORWARD),
        (SIDEWAYS, UP, FORWARD),
        (FORWARD, UP, SIDEWAYS),
        (SIDEWAYS, (-1, 0.6, -0.5)),
    ],
)
def test_arms_neither_flip_nor_jam(standing, fit, way):
    arm = through(DOWN, *way, DOWN)
    fitted = fit(with_arms(standing, arm, arm))
    angles, limbs = fitted.motion.qpos[:, ARMS], robot_limbs(ROBOT, frames_of(fitted).poses)
    errors = np.degrees(limb_errors(limbs, human_limbs(ROBOT, fitted.human)))[:, [2, 3, 6, 7]]
    assert errors.max() < 25
    assert np.abs(np.diff(angles, 2, axis=0)).max() < 0.03  # a flip starts and stops at once
    assert fitted.measures["speed_use"] < 0.8
    assert angles[-1] == pytest.approx(angles[0], abs=0.1)


@pytest.mark.parametrize("heading", [np.pi, 2.0])
def test_the_heading_changes_no_joint_angle(box_crossing, fit, heading):
    (human, terrain), matrix = box_crossing, np.eye(4)
    cos, sin = np.cos(heading), np.sin(heading)
    matrix[:2] = [[cos, -sin, 0, 7], [sin, cos, 0, -3]]
    turned = HumanMotion(human.positions @ matrix[:3, :3].T + matrix[:3, 3])
    a, b = fit(human, terrain), fit(turned, terrain.transformed(matrix))
    assert np.abs(a.motion.qpos[:, 7:] - b.motion.qpos[:, 7:]).max() < 0.02


@pytest.mark.parametrize(("dropped", "settled"), [(1, 0), (90, 50)])
def test_the_start_frame_changes_no_joint_angle(walked, fit, dropped, settled):
    later = fit(synthetic.walk()[dropped:])
    change = later.motion.qpos[settled:, 7:] - walked.motion.qpos[dropped + settled :, 7:]
    assert np.abs(change).max() < 0.02


def test_windows_leave_no_seam(walked, fit, assert_clean, monkeypatch):
    monkeypatch.setattr(solver, "_WINDOW", 70)
    fitted = fit(synthetic.walk())
    assert_clean(fitted)
    assert np.abs(fitted.motion.qpos - walked.motion.qpos).max() < 0.05
    assert fitted.measures["jitter"] < 1.05 * walked.measures["jitter"]


def test_a_foot_planted_inside_a_box_finds_a_way_out(walked):
    steps = walked.human.joint("l_toe")[walked.contacts.site("l_toe")]
    step = steps[len(steps) // 2]
    box = Terrain((Solid.block(step[:2] + np.array([0.1, 0.03]), (0.3, 0.15, 0.1)),))
    fitted = retarget(walked.human, walked.contacts, box, ROBOT)
    assert fitted.measures["penetration"] <= 0.005
    assert fitted.measures["range_use"] < 1


def test_a_conflict_that_cannot_be_settled_is_named_with_its_time_and_cause(walked):
    wall = Terrain((Solid.block((1.2, 0), (0.4, 6, 3)),))
    fitted = retarget(walked.human, walked.contacts, wall, ROBOT)
    assert np.isfinite(fitted.motion.qpos).all()
    assert max(fitted.measures["range_use"], fitted.measures["speed_use"]) < 1
    fault = fitted.faults[0]
    assert 0.5 < walked.human.joint("pelvis")[fault.frames, 0].mean() < 1.9
    assert f"at {fault.frames.start / 50:.2f}-" in str(fault)
    assert "inside the terrain" in str(fault)


@pytest.mark.parametrize("limits", ["highest", "training"])
def test_an_overbent_knee_and_a_fast_kick_keep_the_limits_in_single_precision(
    standing, fit, limits
):
    robot, human = e1(limits), standing(120)
    bend = 2.9 * (eased(np.arange(120) / 30 - 0.5) - eased((np.arange(120) - 70) / 3))
    shin = np.column_stack([-np.sin(bend), 0 * bend, -np.cos(bend)])
    length = np.linalg.norm(human.joint("l_ankle")[0] - human.joint("l_knee")[0])
    human.joint("l_ankle")[:] = human.joint("l_knee") + length * shin
    human.joint("l_toe")[:] = (
        human.joint("l_ankle") + 0.06 * shin + 0.14 * np.cross(shin, [0, 1, 0])
    )
    angles = fit(human, robot=robot).motion.qpos[:, 7:].astype(np.float32)
    assert np.all((angles >= robot.ranges[:, 0]) & (angles <= robot.ranges[:, 1]))
    assert np.all(np.abs(np.diff(angles, axis=0)) * 50 <= robot.velocity)
    knee = angles[:, JOINT_NAMES.index("l_leg_knee_joint")]
    assert knee.max() > 2.1  # the limits were met, not avoided
    assert np.abs(np.diff(knee)).max() * 50 > 8


@pytest.mark.parametrize(
    ("upper_arm", "forearm"),
    [((0.5, 0, -1), (1, -0.65, 0.2)), ((0.6, -0.1, -1), (0.05, -1, 0.1))],
    ids=["clapping", "crossed"],
)
def test_hands_pass_through_nothing(standing, fit, upper_arm, forearm):
    human = with_arms(
        standing,
        through(DOWN, upper_arm, upper_arm, DOWN),
        through(FORWARD, forearm, forearm, FORWARD),
    )
    fitted = fit(human)
    assert fitted.measures["self_penetration"] <= 0.005
    left, right = (frames_of(fitted).poses.point(hand, [0, 0, -0.2]) for hand in (19, 24))
    assert np.min(left[:, 1] - right[:, 1]) < 0.16  # they do come together


def test_a_box_is_scaled_with_the_body_and_stood_on(box_crossing, fit, assert_clean):
    fitted = fit(*box_crossing)
    assert_clean(fitted)
    top, gaps = fitted.terrain.solids[0].vertices[:, 2].max(), frames_of(fitted).gaps
    assert top == pytest.approx(0.3 * fitted.scale)
    on_top = gaps.where((gaps.distance < 0.003) & (np.abs(gaps.point[:, 2] - top) < 0.003))
    assert set(on_top.link) == set(FEET)
    assert len(set(on_top.frame)) > 50


@pytest.mark.parametrize("count", [1, 2, 3, 6])
@pytest.mark.parametrize("touching", [False, True])
def test_the_shortest_motions_convert(standing, count, touching):
    flags = np.tile([touching and site.endswith(("heel", "toe")) for site in SITES], (count, 1))
    fitted = retarget(standing(count), Contacts(flags), Terrain(), ROBOT)
    assert len(fitted.motion) == count
    assert fitted.measures["penetration"] < 0.002
    assert fitted.measures["support"] == touching


def test_the_solver_gets_one_blas_thread_and_the_caller_keeps_its_own(fit, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def solve(*arguments):
        during.update(threads())
        return solver.solve(*arguments)

    during = set()
    monkeypatch.setattr(pipeline, "solve", solve)
    with threadpool_limits(2, "blas"):
        fit(synthetic.walk(steps=4))
        assert during == {1} and max(threads()) == 2
