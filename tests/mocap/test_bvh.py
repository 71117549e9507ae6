import re
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.mocap.synthetic import write_walk_bvh

from .builders import actor, bvh_text, error, read, refusal, saved

ORDERS = ["".join(order) for order in permutations("XYZ")]


@pytest.fixture(scope="module")
def text():
    return bvh_text(actor().in_axes())


def test_the_bundled_walk_reads_back(tmp_path):
    write_walk_bvh(tmp_path / "walk.bvh", steps=3, fps=50)
    clip = read(tmp_path / "walk.bvh")
    assert error(clip) < 1e-4
    assert not any("assumed" in decision for decision in clip.decisions.values())


@given(
    orders=st.lists(st.sampled_from(ORDERS), min_size=1, max_size=5),
    positions=st.sampled_from([None, "whole", "relative"]),
)
def test_each_joints_channels_are_obeyed(tmp_path_factory, orders, positions):
    person = actor().in_another_rest_pose().in_axes()
    path = tmp_path_factory.getbasetemp() / "channels.bvh"
    assert error(read(saved(path, bvh_text(person, orders=orders, positions=positions)))) < 1e-4


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\n{", " {"),
        lambda text: "Take 3, second try\n# exported today\n" + text,
        lambda text: text.rstrip(),
        lambda text: text + "\x1a",
        str.lower,
        str.upper,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, retyped):
    assert error(read(saved(tmp_path / "WALK.BVH", retyped(text)))) < 1e-4


@pytest.mark.parametrize(
    ("written", "rate"),
    [(".0083333", 120), ("0.0083", 120), ("0.016666", 60), ("0.008", 125), ("0.033367", 29.9697)],
)
def test_a_rounded_frame_time_gives_the_rate_that_it_stands_for(tmp_path, text, written, rate):
    clip = read(saved(tmp_path / "a.bvh", text.replace("Time: 0.020000", f"Time: {written}")))
    assert clip.decisions["rate"] == f"{rate} fps, from the file"


def test_a_frame_time_of_zero_needs_the_rate(tmp_path, text):
    path = saved(tmp_path / "a.bvh", text.replace("Time: 0.020000", "Time: 0"))
    assert "--fps" in refusal(path)
    assert error(read(path, fps=50)) < 1e-4


def test_frames_beyond_the_headers_count_are_kept(tmp_path, text):
    clip = read(saved(tmp_path / "a.bvh", re.sub(r"Frames: \d+", "Frames: 5", text)))
    assert error(clip) < 1e-4 and "header counts 5" in clip.decisions["frames"]


def replace_value(text, frame, word):
    head, motion = text.split("Time: 0.020000\n")
    rows = [row.split() for row in motion.splitlines()]
    rows[frame][7] = word
    return head + "Time: 0.020000\n" + "".join(" ".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:900], "truncated"),
        (lambda text: text[: len(text) // 2], "truncated: line"),
        (lambda text: "".join(text.splitlines(True)[:-9]), "truncated: its header promises"),
        (lambda text: replace_value(text, 40, "nan"), "NaN values, first in frame 40"),
        (lambda text: replace_value(text, 41, "-1.#IND"), "NaN values, first in frame 41"),
        (lambda text: replace_value(text, 42, "1e40"), "infinite"),
        (lambda text: replace_value(text, 43, "oops"), "'oops' where a number belongs"),
        (lambda text: replace_value(text, 44, ""), "62 values where 63 belong"),
        (lambda text: text.replace("}\n", "", 1), "brace is still open"),
        (lambda text: text.replace("CHANNELS 3", "CHANNELS 4", 1), "line 9 is not a count"),
        (lambda text: text.encode("utf-16"), "UTF-8"),
        (lambda text: "<html>Not found</html>", "not a BVH file"),
        (lambda text: re.sub(r"Frames: \d+", "Frames: 1000000000", text), "1,000,000,000 frames"),
        (lambda text: "ROOT a\n{\n" + "JOINT b\n{\nOFFSET 0 1 0\n" * 10_000, "deeper than"),
        (lambda text: "ROOT a\n{\n" + "JOINT b\n{\nOFFSET 0 1 0\n}\n" * 10_000, "5,000 bones"),
    ],
)
def test_damage_is_named(tmp_path, text, damaged, cause):
    assert cause in refusal(saved(tmp_path / "a.bvh", damaged(text)))
