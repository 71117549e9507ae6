"""Units, axes, floor, calibration frames, glitches and rate: each decided, and each overridden."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mocap2e1.errors import UserError
from mocap2e1.human import JOINTS
from mocap2e1.mocap import ReadOptions
from mocap2e1.mocap.synthetic import walk
from mocap2e1.mocap.timing import resample

from .builders import LIMBS, actor, bvh_text, error, read, refusal, saved, truth

UP = {
    "x": Rotation.from_euler("y", 90, degrees=True),
    "y": Rotation.from_euler("x", -90, degrees=True),
    "z": Rotation.identity(),
    "-x": Rotation.from_euler("y", -90, degrees=True),
    "-y": Rotation.from_euler("x", 90, degrees=True),
    "-z": Rotation.from_euler("x", 180, degrees=True),
}


@pytest.fixture(scope="module")
def npz(tmp_path_factory):
    path = tmp_path_factory.mktemp("setup") / "a.npz"

    def save(positions, fps=50):
        np.savez(path, joints=positions, joint_names=JOINTS, fps=fps)
        return path

    return save


def t_pose():
    still = [Rotation.identity(1)] * len(JOINTS)
    return replace(actor(), turns=still, root=np.array([[0, 0, 0.91]])).world()[0]


@pytest.mark.parametrize("up", ["y", "z"])
def test_one_walk_saved_with_either_axis_up_reads_the_same(tmp_path, up):
    clip = read(saved(tmp_path / "a.bvh", bvh_text(actor().in_axes(UP[up]))))
    assert error(clip) < 1e-4 and clip.decisions["up"].startswith(f"{up}, ")


@given(
    up=st.sampled_from(list(UP)),
    unit=st.sampled_from([1, 0.1, 0.01, 0.001, 0.0254, 0.3048, 0.0254 / 0.45]),
    heading=st.floats(-3.1, 3.1),
    shift=st.tuples(st.floats(-50, 50), st.floats(-50, 50), st.floats(-2, 2)),
)
def test_axes_unit_and_floor_are_found(npz, up, unit, heading, shift):
    world = truth() @ Rotation.from_euler("z", heading).as_matrix().T + shift
    stored = world @ UP[up].as_matrix().T / unit
    clip = read(npz(stored))
    assert error(clip, world) < 1e-6
    assert clip.motion.joint("l_toe")[0, 2] == pytest.approx(0.03, abs=0.005)
    assert clip.decisions["facing"].startswith(f"{round(np.degrees(heading))} degrees")
    moved = stored @ clip.file_to_world[:3, :3].T + clip.file_to_world[:3, 3]
    assert moved[:, LIMBS] == pytest.approx(clip.motion.positions[:, LIMBS], abs=1e-6)


def test_each_decision_has_an_override(npz):
    clip = read(npz(truth()), up="y", unit=0.5, floor=-1.0, mirror=True, fps=25.0, skip_frames=10)
    x, y, z = 0.5 * truth()[10, JOINTS.index("l_knee")]
    assert clip.motion.joint("l_knee")[0] == pytest.approx([x, z, y + 1])
    assert clip.start == pytest.approx(0.4)
    for topic in ("up", "unit", "floor", "axes", "rate", "calibration"):
        assert "as given" in clip.decisions[topic]


@pytest.mark.parametrize(
    "option", [{"fps": 0}, {"unit": -1}, {"floor": np.nan}, {"skip_frames": -1}, {"up": "w"}]
)
def test_an_impossible_option_is_refused(option):
    with pytest.raises(UserError, match="--" + next(iter(option)).replace("_", "-")):
        ReadOptions(**option)


def test_a_size_that_fits_no_unit_is_scaled_to_an_adults_and_said(npz):
    clip = read(npz(truth() / 0.004))
    assert error(clip) < 1e-6 and clip.decisions["unit"].startswith("assumed")


def test_left_handed_axes_are_flipped_and_said(npz):
    clip = read(npz(truth() * [1, -1, 1]))
    assert error(clip) < 1e-6 and clip.decisions["axes"].startswith("assumed: left-handed")


def test_a_body_that_leans_between_two_axes_does_not_show_which_is_up(npz):
    tilt = Rotation.from_euler("x", 315, degrees=True).as_matrix()
    leaning = np.repeat(truth()[:1], 20, axis=0) @ tilt.T
    assert "--up" in refusal(npz(leaning))
    assert read(npz(leaning), up="z").decisions["up"] == "z, as given"


def test_a_crawl_is_not_taken_for_a_walk_up_a_wall(npz):
    prone = truth()[0] @ Rotation.from_euler("xz", [0, 90], degrees=True).as_matrix().T
    prone = prone @ Rotation.from_euler("x", -75, degrees=True).as_matrix().T
    crawl = prone + np.linspace([0, 1, 0.1], [0, 5, 0.1], 200)[:, None]
    assert "either z or y could be up" in refusal(npz(crawl))


def test_a_climb_keeps_the_files_floor_under_a_mat_but_not_a_false_one(npz):
    climb = walk(box_height=0.4).positions
    assert read(npz(climb + np.array([0, 0, 0.04]))).file_to_world[2, 3] == 0
    assert read(npz(climb + np.array([0, 0, 0.3]))).file_to_world[2, 3] == pytest.approx(
        -0.3, abs=0.01
    )


@pytest.mark.parametrize(("before", "after"), [(1, 0), (2, 0), (60, 0), (0, 1), (1, 30)])
def test_calibration_poses_are_dropped(npz, before, after):
    path = npz(np.concatenate([*[t_pose()] * before, truth(), *[t_pose()] * after]))
    clip = read(path)
    assert len(clip.motion) == len(truth()) and error(clip) < 1e-6
    assert clip.start == pytest.approx(before / 50)
    assert len(read(path, skip_frames=0).motion) == len(truth()) + before + after


def test_a_glitch_is_mended_unless_repair_is_off(npz):
    glitched = truth().copy()
    glitched[70:72, JOINTS.index("l_elbow")] += 0.3
    clip = read(npz(glitched))
    assert error(clip) < 0.005 and "l_elbow are mended at 1.4 s" in clip.decisions["repairs"]
    assert error(read(npz(glitched), repair=False)) > 0.5


def test_a_leap_across_the_floor_is_closed(npz):
    leaping = truth().copy()
    leaping[80:, :, 0] -= 2
    assert error(read(npz(leaping))) < 0.005


@pytest.mark.parametrize("fps", [10, 20, 30, 120])
def test_fast_real_motion_is_left_alone(npz, fps):
    times = np.arange(2 * fps)[:, None] / fps
    swinging = np.repeat(truth()[:1], len(times), axis=0)
    swinging[:, 8:12, 0] += 0.25 * np.sin(2 * np.pi * 2.5 * times) * [0, 0.5, 1, 1.2]  # 7 g
    clip = read(npz(swinging, fps))
    assert (clip.decisions["repairs"], clip.start) == ("none needed", 0)


@pytest.mark.parametrize("fps", [30, 100, 120, 240])
def test_any_rate_is_resampled_by_time(tmp_path, fps):
    clip = read(saved(tmp_path / "a.bvh", bvh_text(actor(fps).in_axes())))
    assert clip.motion.duration == pytest.approx((len(actor(fps).root) - 1) / fps, abs=0.02)
    assert error(clip) < 0.03  # the walk itself varies a little with the rate it is made at


@given(fps=st.floats(5, 2000), frames=st.integers(2, 300))
def test_resampling_keeps_steady_travel_exactly(fps, frames):
    result = resample((np.arange(frames) / fps)[:, None, None] * [1.0, 2.0, 3.0], fps)
    assert result[:, 0, 0] == pytest.approx(np.arange(len(result)) / 50, abs=1e-9)
    assert -1e-7 < (frames - 1) / fps - (len(result) - 1) / 50 < 0.02


def test_resampling_keeps_motion_and_removes_what_would_alias():
    def wave(hertz, fps):
        return np.sin(2 * np.pi * hertz * np.arange(2 * fps + 1) / fps)[:, None, None]

    assert np.abs(resample(wave(3, 240), 240) - wave(3, 50)).max() < 0.005
    assert np.abs(resample(wave(3, 30), 30) - wave(3, 50)).max() < 0.01
    assert np.abs(resample(wave(55, 240), 240)).max() < 0.02
