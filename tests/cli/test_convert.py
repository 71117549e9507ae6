import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

from mocap2e1.cli.pipeline import ConvertOptions, convert
from mocap2e1.exchange import FORMATS
from mocap2e1.library import Library
from mocap2e1.mocap.synthetic import box_span


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def run(command, library):
    return lambda *words: command("convert", *words, "-o", library, "--no-refine")


def with_nan(text):
    head, last = text.rstrip().rsplit("\n", 1)
    frames = head.index("Frame Time")
    return head[:frames] + re.sub(r"\n\S+", "\nnan", f"{head[frames:]}\n{last}\n")


def without_limbs(text):
    bone = "{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    tree = f"ROOT Stem\n{bone}JOINT Leaf\n{bone}" + "End Site\n{\nOFFSET 0 1 0\n}\n}\n}"
    return f"HIERARCHY\n{tree}\nMOTION\nFrames: 90\nFrame Time: 0.01\n" + "0 0 0 0 0 0\n" * 90


def test_an_entry_keeps_its_source_settings_and_stages(run, walk, library):
    status, out, err = run(walk, "--tag", "a", "--credit", "Us", "--limits", "training")
    assert status == 0 and out.split()[:2] == ["walk-training", "unrefined"]
    assert f"mocap2e1 view {library}" in err
    entry = Library.open(library).load("walk-training")
    digest = hashlib.sha256(walk.read_bytes()).hexdigest()
    assert (entry.source.name, entry.source.sha256, entry.source.credit) == (
        "walk.bvh",
        digest,
        "Us",
    )
    assert (entry.terrain_class, entry.tags, entry.settings["limits"]) == (
        "flat",
        ("a",),
        "training",
    )
    assert len(entry.human) == len(entry.contacts) == len(entry.retargeted) > 100
    assert entry.robot.effort.max() == 100 and entry.measures["penetration"] < 0.005


def test_converting_again_skips_finished_work(run, walk, library, tmp_path, contents, monkeypatch):
    run(walk)
    before = contents(library)
    monkeypatch.setattr("mocap2e1.cli.pipeline.conversion.retarget_clip", pytest.fail)
    status, out, _ = run(shutil.copy(walk, tmp_path))
    assert status == 0 and "skipped" in out and contents(library) == before


def test_other_options_or_content_are_other_work(run, walk, library, tmp_path):
    (tmp_path / "walk.bvh").write_text(
        re.sub(r"Frame Time:.*", "Frame Time: 0.02", walk.read_text())
    )
    for words in ([walk], [walk, "--end", 1.5], [tmp_path / "walk.bvh"]):
        assert "skipped" not in run(*words).out
    assert len({summary.frames for summary in Library.open(library).summaries()}) == 3


def test_a_damaged_entry_is_made_again(run, walk, library):
    run(walk)
    next((library / "walk").glob("*.npz")).write_bytes(b"")
    assert run(walk).status == 0
    assert (Library.open(library).names(), Library.open(library).check()) == (["walk"], [])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) * 2 // 3], "cut|trunc|ends|values|frames"),
        (lambda text: "", "empty"),
        (with_nan, "NaN"),
        (without_limbs, "skeleton|bone|joint"),
    ],
)
def test_a_bad_file_gets_one_error_and_leaves_the_library(
    run, walk, library, tmp_path, contents, spoil, cause
):
    (bad := tmp_path / "bad.bvh").write_text(spoil(walk.read_text()))
    assert run(bad).status == 1 and not library.exists()
    run(walk)
    before = contents(library)
    status, out, err = run(bad)
    (error,) = [line for line in err.splitlines() if line.startswith("error: ")]
    assert re.match(rf"error: {bad}.*({cause})", error) and "fault of mocap2e1" not in error
    assert (status, out, contents(library)) == (1, "", before)


def test_a_folder_converts_in_parallel_past_its_bad_files(run, walk, library, tmp_path):
    for name in ("a/walk.bvh", "b/walk.bvh", "b/RUN.BVH", "b/.hidden.bvh", "b/notes.md"):
        (tmp_path / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(walk, tmp_path / "clips" / name)
    (tmp_path / "clips/empty.bvh").touch()
    status, out, err = run(tmp_path / "clips", tmp_path / "absent.bvh", "--jobs", 2, "--json")
    assert sorted(item["status"] for item in json.loads(out)) == ["error"] * 2 + ["unrefined"] * 3
    assert status == 1 and "2 failed" in err and "3 unrefined" in err
    assert Library.open(library).names() == ["RUN", "a-walk", "b-walk"]


def test_links_are_followed_once_and_a_library_is_not_taken_for_clips(run, walk, library, tmp_path):
    (tmp_path / "elsewhere").symlink_to(walk.parent)
    (tmp_path / "loop").symlink_to(tmp_path)
    run(walk)
    Library.open(library).add_tracker(b"weights")
    status, out, _ = run(tmp_path, "--json")
    clips = sorted(item["clip"] for item in json.loads(out))
    assert (status, clips) == (0, [str(tmp_path / "elsewhere/walk.bvh")])


def test_ctrl_c_ends_quietly_and_the_next_run_finishes(run, walk, library, tmp_path):
    (tmp_path / "clips").mkdir()
    for number in range(12):
        shutil.copy(walk, tmp_path / f"clips/{number}.bvh")
    words = [
        sys.executable,
        *["-u", "-m", "mocap2e1", "convert", "clips", "--no-refine", "--jobs", "2", "-o"],
        library,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=tmp_path, preexec_fn=as_on_a_terminal, **pipes) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        try:
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and "Traceback" not in err
    assert Library.open(library).check() == []
    done = len(Library.open(library).names())
    assert run(tmp_path / "clips").out.count("skipped") == done < 12
    assert len(Library.open(library).names()) == 12


def as_on_a_terminal():
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job starts with it ignored


def test_the_class_follows_the_terrain_unless_it_is_given(run, step_up, library):
    run(step_up)
    run(step_up, "--obstacle-height", 0.3, "--class", "stairs")
    natural, refitted = Library.open(library).summaries()
    assert natural.terrain_class == "low"
    assert natural.height == pytest.approx(0.3 * natural.settings["scale"], abs=0.02)
    assert (refitted.name, refitted.height) == ("step_up-h0.3", 0.3)
    assert refitted.settings["natural height"] == natural.height
    assert (refitted.derived_class, refitted.terrain_class) == ("low", "stairs")


def test_a_mesh_in_the_clips_units_and_axes_is_scaled_with_the_body(
    run, step_up, library, tmp_path
):
    import trimesh

    near, far = box_span(steps=7)
    trimesh.creation.box(bounds=[(100 * near, 0, -50), (100 * far, 30, 50)]).export(
        tmp_path / "box.obj"
    )
    assert run(step_up, "--terrain", tmp_path / "box.obj").status == 0
    (summary,) = Library.open(library).summaries()
    assert summary.height == pytest.approx(0.3 * summary.settings["scale"], abs=1e-3)


def test_flat_overrides_the_inferred_terrain(run, step_up, library):
    assert run(step_up, "--flat").status == 0
    assert Library.open(library).load("step_up").terrain.solids == ()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--start", 2, "--end", 1], "before --end"),
        (["--start", 60], "no motion"),
        (["--obstacle-height", "nan"], "above 0"),
        (["--obstacle-height", 0.3], "crosses no obstacle"),
        (["--terrain", "absent.obj"], "absent.obj: there is no such file"),
        (["--urdf", "absent.urdf"], "absent.urdf"),
    ],
)
def test_a_wrong_option_is_explained(run, walk, library, words, cause):
    status, _, err = run(walk, *words)
    assert status == 1 and cause in err and not library.exists()


@pytest.mark.parametrize("format", FORMATS)
def test_an_exported_folder_converts_back(command, run, step_up, library, tmp_path, format):
    convert(step_up, tmp_path / "first", ConvertOptions(refine=False))
    assert (
        command("export", tmp_path / "first", "--format", format, "-o", tmp_path / "out").status
        == 0
    )
    status, _, err = run(tmp_path / "out")
    assert status == 0 and ("assumed" in err) == ("csv" in format)
    before, after = (Library.open(path).load("step_up") for path in (tmp_path / "first", library))
    assert (after.terrain_class, after.height) == ("low", pytest.approx(before.height))
    assert len(before.motion) - len(after.motion) in (0, 1, 2)
    error = abs(after.motion.qpos - before.motion.qpos[: len(after.motion)])
    assert_allclose(error.mean(), 0, atol=1e-3 if "csv" in format else 1e-7)


def test_an_amc_clip_is_told_its_rate(run, clips):
    status, _, err = run(clips / "parkour/cmu/16_15.amc")
    assert status == 0 and re.search(r"note: .*16_15\.amc: .*120", err)
