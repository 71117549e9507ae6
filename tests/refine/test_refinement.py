from dataclasses import replace

import numpy as np
import pytest

import mocap2e1.refine
from mocap2e1.cli.pipeline import Budget, ConvertOptions, Observer, convert, refine_entries
from mocap2e1.errors import FileError
from mocap2e1.exchange import export_entry
from mocap2e1.library import Failure, Library
from mocap2e1.mocap.synthetic import write_walk_bvh
from mocap2e1.motion import Motion
from mocap2e1.refine import RefineConfig, Refinement, refine, refinement
from mocap2e1.refine.config import GENERAL_TRACKER
from mocap2e1.refine.diagnosis import diagnose
from mocap2e1.robot import JOINT_NAMES

ONE_TRIAL = Budget(minutes=1e-6)


@pytest.fixture
def hovering(make_entry):
    """Stands for a second, then rises into the air and stays there."""
    entry = make_entry("hover", speed=0)
    qpos = entry.retargeted.qpos.copy()
    qpos[50:, 2] += np.linspace(0, 1.5, 51)
    return replace(entry, retargeted=Motion(qpos))


def test_a_walk_of_our_own_becomes_a_labelled_rollout_that_replays(tmp_path, replay):
    write_walk_bvh(tmp_path / "walk.bvh")
    (outcome,) = convert(tmp_path / "walk.bvh", tmp_path / "library")
    library = Library.open(tmp_path / "library")
    entry = library.load(outcome.name)
    replay(export_entry(entry, "mujoco", tmp_path / "out"))
    assert entry.measures["body_error"] < 0.06 and entry.measures["robust"] >= 0.9
    assert entry.refined.height_scan.shape == (len(entry.retargeted), 231)
    weight = entry.refined.contact_force[..., 2].sum(axis=1).mean()
    assert weight == pytest.approx(9.81 * entry.robot.mass, rel=0.1)
    assert library.tracker_path(entry.tracker).is_file()


@pytest.mark.parametrize("clip", ["formats/asf_amc/02_01.amc", "formats/bvh/accad_male1_walk.bvh"])
def test_a_real_walk_that_the_tracker_has_not_seen_replays(clips, clip, tmp_path, replay):
    (outcome,) = convert(clips / clip, tmp_path / "library")
    entry = Library.open(tmp_path / "library").load(outcome.name)
    replay(export_entry(entry, "mujoco", tmp_path / "out"))


def test_an_impossible_motion_is_reported_and_kept_and_spares_its_batch(
    tmp_path, hovering, make_entry
):
    library = Library.create(tmp_path / "library")
    names = [library.add(hovering), library.add(make_entry("stand", speed=0))]
    failed, refined = refine_entries(library, names, ONE_TRIAL)
    assert (failed.status, refined.status) == ("not physical", "refined")
    kept = library.load("hover")
    assert kept.refined is None and 1.0 < kept.failure.end < 1.7
    assert str(kept.failure) == failed.message
    np.testing.assert_allclose(kept.retargeted.qpos, hovering.retargeted.qpos, atol=1e-6)
    assert all(outcome.skipped for outcome in refine_entries(library, names, ONE_TRIAL))


def test_a_failure_names_the_joint_at_its_limit_and_when(physical_entry):
    attempt = replace(physical_entry.refined, torque=np.zeros((31, 23)))
    attempt.torque[10:21, JOINT_NAMES.index("l_arm_elbow_pitch_joint")] = -20
    failure = diagnose(physical_entry.robot, attempt, physical_entry.retargeted)
    assert str(failure) == "left elbow pitch at its torque limit, 0.2-0.4 s"


def test_an_interrupted_refinement_resumes_from_what_it_learned(tmp_path, hovering, monkeypatch):
    library = Library.create(tmp_path / "library")
    checkpoint, starts, coach = library.work_path(library.add(hovering)), [], refinement.Coach

    class Interrupting(Observer):
        def progress(self, task, fraction, text):
            if checkpoint.exists():
                raise KeyboardInterrupt

    monkeypatch.setattr(refinement, "_LEAST_STEPS", 1)
    monkeypatch.setattr(refinement, "_TRIAL_EVERY", 1)
    monkeypatch.setattr(refinement, "Coach", lambda r, p: starts.append(p) or coach(r, p))
    with pytest.raises(KeyboardInterrupt):
        refine_entries(library, ["hover"], observer=Interrupting())
    weights = "actor.even.0.weight"
    assert not np.array_equal(np.load(checkpoint)[weights], np.load(GENERAL_TRACKER)[weights])
    refine_entries(library, ["hover"], ONE_TRIAL)
    assert starts == [GENERAL_TRACKER, checkpoint] and not checkpoint.exists()


def test_a_file_that_is_no_tracker_is_named(tmp_path, hovering):
    np.savez(tmp_path / "other.npz", values=[1.0])
    config = RefineConfig(tracker=tmp_path / "other.npz")
    with pytest.raises(FileError, match=r"other\.npz.*not a tracker"):
        refine(hovering.retargeted, hovering.terrain, hovering.robot, config)


def track_up_to(reach, monkeypatch, physical_entry):
    """Stand in for a tracker that manages every obstacle up to `reach`, and return its calls."""
    calls = []

    def refine_together(demonstrations, robot, config, **callbacks):
        ((terrain, motion),) = demonstrations
        height = terrain.mesh()[0][:, 2].max()
        calls.append((height, config.tracker.read_bytes()))
        if height > reach:
            yield 0, Refinement(None, Failure(1, 2, "too high"), {})
        else:
            rollout = physical_entry.refined[np.zeros(len(motion), int)]
            yield 0, Refinement(rollout, None, {}, tracker=b"tracker %d" % len(calls))

    monkeypatch.setattr(mocap2e1.refine, "refine_together", refine_together)
    return calls


@pytest.mark.parametrize(("reach", "kept"), [(1.0, 3), (0.25, 2)])
def test_an_obstacle_is_raised_step_by_step(tmp_path, monkeypatch, physical_entry, reach, kept):
    calls = track_up_to(reach, monkeypatch, physical_entry)
    write_walk_bvh(tmp_path / "step.bvh", box_height=0.2)
    options = ConvertOptions(obstacle_height=0.38, start=0)
    *steps, goal = convert(tmp_path / "step.bvh", tmp_path / "library", options)
    heights, trackers = zip(*calls, strict=True)
    assert heights[0] < 0.15 and np.all((np.diff(heights) > 0.05) & (np.diff(heights) < 0.105))
    assert trackers[1:3] == (b"tracker 1", b"tracker 2")
    assert [step.status for step in steps] == ["refined"] * kept
    assert len(Library.open(tmp_path / "library").names()) == kept + 1
    assert goal.height == pytest.approx(0.38, abs=0.005)
    assert goal.ok if reach > 0.38 else goal.message.startswith("on the way there, at 0.30 m, too")


@pytest.mark.parametrize("tried_before", [False, True])
def test_an_obstacle_that_is_too_high_can_be_lowered(
    tmp_path, monkeypatch, physical_entry, tried_before
):
    calls = track_up_to(0.2, monkeypatch, physical_entry)
    write_walk_bvh(clip := tmp_path / "step.bvh", box_height=0.45)
    if tried_before:
        assert not convert(clip, tmp_path / "library", ConvertOptions(start=0))[0].ok
    (goal,) = convert(clip, tmp_path / "library", ConvertOptions(obstacle_height=0.16, start=0))
    assert goal.status == "refined"
    assert [height for height, _ in calls] == pytest.approx([0.3, 0.16], abs=0.025)
