import json
from dataclasses import fields

import pytest

from mocap2e1.exchange import export_entry
from mocap2e1.library import Library
from mocap2e1.mocap import ReadOptions, read_clip


def test_a_clip_shows_every_decision_and_its_obstacles(command, step_up):
    found = json.loads(command("inspect", step_up, "--json").out)
    assert (found["kind"], found["decisions"]) == ("clip", read_clip(step_up).decisions)
    assert found["stretches"][0]["largest_step"] == pytest.approx(0.3, abs=0.03)
    text = command("inspect", step_up).out
    assert all(decision in text for decision in found["decisions"].values())


def test_an_option_overrides_a_decision(command, walk):
    usual, slow = (
        json.loads(command("inspect", walk, "--json", *o).out) for o in ([], ["--fps", 30])
    )
    assert slow["duration"] == pytest.approx(2 * usual["duration"], abs=0.05)


@pytest.mark.parametrize("name", ["convert", "inspect"])
def test_every_read_option_is_on_the_command_line(command, name):
    text = command(name, "--help").out
    assert all(f"--{field.name.replace('_', '-')}" in text for field in fields(ReadOptions))


def test_a_library_an_entry_and_an_export(command, physical_entry, tmp_path):
    Library.create(tmp_path / "library").add(physical_entry)
    paths = ["library", "library/wave", export_entry(physical_entry, "mujoco", tmp_path)]
    library, entry, motion = (
        json.loads(command("inspect", tmp_path / p, "--json").out) for p in paths
    )
    assert (library["kind"], entry.pop("kind"), motion["kind"]) == ("library", "entry", "motion")
    assert library["entries"] == [entry] and "no Mid reference" in library["gaps"]
    assert (entry["status"], entry["class"], entry["duration"]) == ("refined", "low", 0.6)
    assert motion["frames"] == 31 and motion["measures"]["penetration"] < 0.02


@pytest.mark.parametrize(("name", "cause"), [("absent.bvh", "no such file"), (".", "neither")])
def test_anything_else_is_an_error(command, tmp_path, name, cause):
    status, out, err = command("inspect", tmp_path / name)
    assert (status, out) == (1, "") and cause in err
