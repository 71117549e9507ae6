import re

import pytest

from .builders import acclaim_texts, actor, error, read, refusal, saved


@pytest.fixture(scope="module")
def texts():
    return acclaim_texts(actor())


def pair(folder, asf, amc):
    saved(folder / "07.asf", asf)
    return saved(folder / "07_01.amc", amc)


@pytest.mark.parametrize("retyped", [str, str.upper, lambda text: text.replace("\n", " \r\n\r\n")])
def test_bones_turn_about_their_own_axes(tmp_path, texts, retyped):
    assert error(read(pair(tmp_path, *map(retyped, texts)), fps=50)) < 1e-4


def test_cmus_rate_is_assumed_and_said_unless_the_file_has_one(tmp_path, texts):
    asf, amc = texts
    assert read(pair(tmp_path, asf, amc)).decisions["rate"].startswith("assumed: 120 fps")
    assert error(read(pair(tmp_path, asf, ":SAMPLES-PER-SECOND 50\n" + amc))) < 1e-4


def test_the_skeleton_is_found_by_name_or_given(tmp_path, texts):
    asf, amc = texts
    clip = saved(tmp_path / "14_01.amc", amc)
    assert "none beside it" in refusal(clip)
    other = saved(tmp_path / "1.asf", asf)
    assert read(clip).decisions["asf"].startswith("assumed: 1.asf")
    saved(tmp_path / "141.asf", asf)
    assert "--skeleton" in refusal(clip)
    assert read(clip, skeleton=other).decisions["asf"] == "1.asf, as given"
    saved(tmp_path / "14.ASF", asf)
    assert read(clip).decisions["asf"] == "14.ASF, by its name"
    assert "AMC file" in refusal(other)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (lambda amc: amc[:-20], "truncated"),
        (lambda amc: "".join(amc.splitlines(True)[:-3]), "truncated"),
        (lambda amc: amc[:25], "no numbered frames"),
        (
            lambda amc: re.sub(r"\n5\nroot \S+", "\n5\nroot nan", amc),
            "NaN values, first in frame 4",
        ),
        (lambda amc: amc.replace("\nneck", "\ntail"), "'tail'"),
        (lambda amc: amc.replace("\n9\n", "\n"), "a second time"),
    ],
)
def test_damage_to_the_motion_is_named(tmp_path, texts, damaged, cause):
    assert cause in refusal(pair(tmp_path, texts[0], damaged(texts[1])))


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (lambda asf: asf[:500], "no :hierarchy"),
        (lambda asf: asf[:-40], "truncated"),
        (lambda asf: asf.replace("to3 head", "to3 head spine"), "twice"),
        (lambda asf: asf.replace("length 0\n", "length nan\n"), "NaN"),
    ],
)
def test_damage_to_the_skeleton_is_named(tmp_path, texts, damaged, cause):
    message = refusal(pair(tmp_path, damaged(texts[0]), texts[1]))
    assert "07.asf" in message and cause in message
