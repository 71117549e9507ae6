import re

import numpy as np
import pytest

from mocap2e1.human import JOINTS
from mocap2e1.mocap.formats import c3d

from .builders import (
    error,
    markers,
    read,
    refusal,
    saved,
    trc_text,
    truth,
    write_c3d,
)

LEGS = [index for index, joint in enumerate(JOINTS) if joint[2:] in ("hip", "knee", "ankle", "toe")]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return read(saved(tmp_path_factory.mktemp("markers") / "a.trc", trc_text(*markers())))


def hidden(frames, *names):
    labels, positions = markers()
    for name in names or labels:
        positions[frames, labels.index(name)] = np.nan
    return labels, positions


def test_joint_centres_lie_under_the_skin(whole):
    assert error(whole, joints=LEGS) < 0.01
    assert error(whole) < 0.03


def test_c3d_gives_what_trc_gives(tmp_path, whole):
    clip = read(write_c3d(tmp_path / "a.c3d", *hidden(slice(60, 70), "LANK")))
    assert error(clip, whole.motion.positions) < 0.002


def test_a_long_c3d_is_parsed_in_pieces(tmp_path, monkeypatch):
    labels, positions = markers()
    monkeypatch.setattr(c3d, "_PIECE", 10_000)
    take = c3d.read(write_c3d(tmp_path / "a.c3d", labels, positions), None, None)
    assert take.body.positions == pytest.approx(positions, abs=1e-3)


def test_a_damaged_c3d_is_refused(tmp_path):
    data = write_c3d(tmp_path / "a.c3d", *markers()).read_bytes()
    assert "truncated: its header promises" in refusal(saved(tmp_path / "a.c3d", data[:-9000]))
    assert "no C3D header" in refusal(saved(tmp_path / "a.c3d", b"text" * 500))


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace("\n", "\t\t\r\n"),
        lambda text: text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\t", "  "),
        lambda text: "Subject 4\n\n" + text + "\t\t\t\n",
        lambda text: text.replace("\tL", "\tAnn:L").replace("\tR", "\tAnn:R"),
        lambda text: text.replace("\tL", "\tAnn_L").replace("\tR", "\tAnn_R"),
        lambda text: re.sub(r"(\.\d{6})\n", r"\1\t1\t2\t3\n", text),
        str.lower,
    ],
)
def test_a_trc_reads_the_same_however_it_was_saved(tmp_path, whole, retyped):
    clip = read(saved(tmp_path / "a.trc", retyped(trc_text(*markers()))))
    assert error(clip, whole.motion.positions) < 1e-6


@pytest.mark.parametrize(
    ("frames", "names", "most"),
    [
        (slice(40, 120), ["LASI"], 0.001),
        (slice(0, 90), ["RPSI"], 0.001),
        (slice(40, 120), ["RANK"], 0.005),
        (slice(70, 76), ["RFIN", "RWRA", "RWRB"], 0.03),
        (slice(70, 75), [], 0.015),
    ],
)
def test_gaps_are_filled(tmp_path, whole, frames, names, most):
    clip = read(saved(tmp_path / "a.trc", trc_text(*hidden(frames, *names))))
    assert error(clip, whole.motion.positions) < most
    assert "filled in" in clip.decisions["gaps"]


def test_zeros_are_gaps_and_so_is_a_label_on_something_else(tmp_path, whole):
    labels, positions = markers()
    positions[30:60, labels.index("LPSI")] = 0
    positions[90:110, labels.index("RASI")] += 500
    clip = read(saved(tmp_path / "a.trc", trc_text(labels, positions)))
    assert error(clip, whole.motion.positions) < 0.001


def test_frames_before_the_person_comes_into_view_are_dropped(tmp_path, whole):
    clip = read(saved(tmp_path / "a.trc", trc_text(*hidden(slice(0, 10)))))
    assert clip.start == pytest.approx(0.2)
    assert error(clip, whole.motion.positions[10:]) < 0.001


def test_a_long_blackout_is_not_made_up(tmp_path):
    path = saved(tmp_path / "a.trc", trc_text(*hidden(slice(40, 110))))
    assert "hidden from 0.80 to 2.20 s" in refusal(path)
    assert "ever seen" in refusal(saved(path, trc_text(*hidden(slice(None)))))


def test_a_header_that_contradicts_the_times_needs_the_rate(tmp_path):
    path = saved(tmp_path / "a.trc", trc_text(*markers()).replace("\n50\t50", "\n100\t100"))
    assert "says 100 fps, but its times say 50" in refusal(path)
    assert error(read(path, fps=50)) < 0.03


def test_a_truncated_trc_is_refused(tmp_path):
    text = trc_text(*markers())
    for end in (80, len(text) // 2, len(text) - 100):
        assert "truncated" in refusal(saved(tmp_path / "a.trc", text[:end]))


def test_foreign_labels_are_listed_and_a_map_names_them(tmp_path):
    path = saved(tmp_path / "a.trc", trc_text(*markers()).replace("LKNE", "M17"))
    assert "nothing locates l_knee" in refusal(path) and "M17" in refusal(path)
    assert error(read(path, skeleton=saved(tmp_path / "map.txt", "LKNE = M17"))) < 0.03


def test_one_of_two_people_must_be_picked(tmp_path, whole):
    labels, positions = markers()
    both = [f"{name}:{label}" for name in ("Ann", "Bob") for label in labels]
    path = saved(tmp_path / "a.trc", trc_text(both, np.hstack([positions + 900, positions])))
    assert "2 people: Ann, Bob" in refusal(path)
    assert error(read(path, subject="bob"), whole.motion.positions) < 1e-6


def test_a_pose_estimators_keypoints_are_taken_as_joints(tmp_path):
    labels = [joint.title().replace("_", "").replace("Toe", "BigToe") for joint in JOINTS]
    assert error(read(saved(tmp_path / "a.trc", trc_text(labels, 1000 * truth())))) < 1e-4
