import json
from dataclasses import replace

import pytest

from mocap2e1.cli import main
from mocap2e1.library import Library
from mocap2e1.train import PRESETS, ablation
from mocap2e1.train.presets import IN_THE_PAPER
from mocap2e1.train.run import read_record


@pytest.mark.parametrize("row", IN_THE_PAPER)
def test_each_row_passes_through_its_stages_within_the_budget(row):
    config = ablation.at_budget(PRESETS[row], 3e6)
    assert (config.distil_steps >= config.steps) == (row == "distillation")
    if config.support:
        assert config.support.weights(3e6) == (1, 1 if row == "without-relaxation" else 0.5)
        assert bool(config.support.weights(1.9e6)[0]) == (row == "without-stage-2")


@pytest.mark.parametrize("name", PRESETS)
def test_a_policy_that_nobody_teaches_to_walk_does_not_advise_itself(name):
    assert PRESETS[name].distil_steps or not PRESETS[name].trim


def test_rows_get_equal_steps_branch_where_they_can_and_are_not_trained_twice(
    tmp_path, tiny, entries, monkeypatch, capsys
):
    library = Library.create(tmp_path / "library")
    for entry in entries:
        library.add(replace(entry, tracker=None))
    sizes = {name: getattr(tiny, name) for name in ("robots", "hidden", "ppo", "perception")}
    monkeypatch.setattr(ablation, "PRESETS", {k: replace(c, **sizes) for k, c in PRESETS.items()})
    monkeypatch.setattr("mocap2e1.train.lanes._ROWS", 2)
    monkeypatch.setattr("mocap2e1.train.playing.time_limit", lambda terrain: 5)
    runs, rows = tmp_path / "runs", ["default", "without-stage-3", "single-amp"]
    command = ["ablate", str(library.path), "-o", str(runs), "--episodes", "1", "--rows", *rows]

    assert main([*command, "--steps", "960"]) == 0
    assert "0.0 (85.55)" in capsys.readouterr().out
    steps = {run.name: read_record(run).steps for run in runs.iterdir()}
    assert steps == {"stage-2": 640} | dict.fromkeys(rows, 1280)

    monkeypatch.setattr(ablation, "train", None)
    monkeypatch.setattr(ablation, "evaluate", None)
    assert main([*command, "--steps", "960", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["single-amp"][2]["course"] == "high"
    assert main([*command, "--steps", "2000"]) == 1
    assert "another budget" in capsys.readouterr().err
