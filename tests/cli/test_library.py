import json
from dataclasses import replace

import pytest

from mocap2e1.library import Failure, Library


@pytest.fixture
def library(tmp_path, make_entry, physical_entry):
    library = Library.create(tmp_path / "library")
    library.add(replace(physical_entry, measures={"robust": 0.5}))
    library.add(make_entry("glide", failure=Failure(2.1, 2.4, "left elbow at its torque limit")))
    library.add(make_entry("twin"))
    return library


def names(command, *words):
    return [
        entry["name"] for entry in json.loads(command("library", *words, "--json").out)["entries"]
    ]


def test_the_list_flags_failures_twins_thin_margins_and_gaps(command, library):
    status, out, _ = command("library", library.path)
    rows = {line.split()[0]: line for line in out.splitlines() if line}
    assert "not physical: left elbow at its torque limit, 2.1-2.4 s" in rows["glide"]
    assert "near-duplicate of glide" in rows["twin"] and "thin: robust 0.50" in rows["wave"]
    assert status == 0 and "no Mid reference" in out


def test_edits_show_in_filters_and_can_be_undone(command, library):
    path = library.path
    command("library", "tag", path, "twin", "slow", "mine")
    command("library", "edit", path, "twin", "glide", "--class", "mid")
    assert names(command, path, "--tag", "slow") == ["twin"]
    assert names(command, path, "--class", "mid") == ["glide", "twin"]
    command("library", "remove", path, "glide", "twin")
    assert names(command, path) == names(command, path, "--status", "refined") == ["wave"]
    assert [command("library", "undo", path).status for _ in range(4)] == [0, 0, 0, 1]
    assert names(command, path, "--class", "flat") == ["glide", "twin"]


def test_check_finds_damage_and_what_does_not_replay(command, library, physical_entry):
    assert command("library", "check", library.path)[:2] == (0, "3 of 3 entries are sound.\n")
    wrong = replace(physical_entry.refined, ctrl=physical_entry.refined.ctrl + 0.3)
    library.add(replace(physical_entry, name="wrong", refined=wrong))
    next((library.path / "twin").glob("*.npz")).write_bytes(b"")
    status, out, _ = command("library", "check", library.path)
    assert status == 1 and "twin   damaged" in out and "wrong  not physical" in out


def test_merging_twice_adds_nothing_and_overwrites_nothing(command, library, tmp_path, make_entry):
    mine = Library.create(tmp_path / "mine")
    mine.add(make_entry("glide", speed=0.5))
    for _ in range(2):
        assert command("library", "merge", library.path, "-o", mine.path).status == 0
    assert len(mine.names()) == 4 and mine.summary("glide").speed == 0.5


def test_splice_files_the_joined_motion(command, library):
    words = ("library", "splice", library.path, "glide", "twin", "--name", "both", "--no-refine")
    assert command(*words).status == 0
    both = library.summary("both")
    assert both.duration > 2.5 and both.speed == pytest.approx(1, abs=0.05)


def test_export_leaves_out_what_was_rejected_and_warns_of_the_unrefined(command, library, tmp_path):
    command("library", "edit", library.path, "twin", "--verdict", "reject")
    status, out, err = command("export", library.path, "-o", tmp_path / "out")
    assert status == 0 and out.split() == [
        str(tmp_path / "out" / name) for name in ("glide", "wave")
    ]
    assert "glide is unrefined" in err and "twin is left out" in err


def test_a_tag_cannot_drive_the_terminal(command, library):
    library.tag("wave", add=["\x1b[2J\nfake"])
    assert "\x1b" not in command("library", library.path).out
