import subprocess
import sys

import pytest

from mocap2e1.cli import COMMANDS

HEAVY = {"torch", "numba", "mujoco", "pinocchio", "viser", "trimesh", "ray"}


def imported_by(*words):
    code = f"import sys, mocap2e1.cli as cli; cli.main({words!r}); print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_help_imports_nothing_slow():
    assert not imported_by("--help") & {"numpy", "tyro", *HEAVY}


@pytest.mark.parametrize("name", ["convert", "inspect", "library", "export", "demo"])
def test_a_command_imports_no_stage_before_it_needs_it(name):
    assert not imported_by(name, "--help") & HEAVY


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(command, name):
    assert f"  {name} " in command("--help").out
    status, out, _ = command(name, "--help")
    assert status == 0 and f"mocap2e1 {name}" in out


def test_a_wrong_command_or_option_fails_on_standard_error(command):
    for words in (["covert"], ["convert", "a.bvh"], ["convert", "-o", "library"], []):
        status, out, err = command(*words)
        assert (status, out) == (2, "") and err


def test_the_demo_leaves_a_folder_of_other_files_alone(command, tmp_path):
    (tmp_path / "walk.bvh").write_text("mine")
    status, _, err = command("demo", "-o", tmp_path)
    assert status == 1 and "holds other files" in err
    assert (tmp_path / "walk.bvh").read_text() == "mine"
