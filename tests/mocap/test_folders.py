import json

import numpy as np

from .builders import amass_fields


def test_a_shape_only_file_is_named_and_the_rest_of_its_folder_converts(tmp_path, command):
    (tmp_path / "amass").mkdir()
    np.savez(tmp_path / "amass/female_stageii.npz", betas=np.zeros(16), gender="female")
    np.savez(tmp_path / "amass/walk_stageii.npz", **amass_fields(55))
    result = command("convert", tmp_path / "amass", "-o", tmp_path / "library", "--no-refine")
    assert "female_stageii.npz: it holds a body shape but no poses" in result.out + result.err
    listing = json.loads(command("inspect", tmp_path / "library", "--json").out)
    assert [entry["name"] for entry in listing["entries"]] == ["walk_stageii"]


def test_inspect_shows_each_decision(tmp_path, command):
    np.savez(tmp_path / "walk.npz", **amass_fields())
    decisions = json.loads(command("inspect", tmp_path / "walk.npz", "--json").out)["decisions"]
    topics = {"rate", "bones", "rest pose", "unit", "up", "axes", "facing", "calibration", "floor"}
    assert topics <= decisions.keys()
