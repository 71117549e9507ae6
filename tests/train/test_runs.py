import json
import shutil
from dataclasses import replace

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mocap2e1.errors import FileError
from mocap2e1.exchange.mujoco import read_mujoco
from mocap2e1.learning.storage import load_state
from mocap2e1.library import Library
from mocap2e1.measures.physical import check_physical
from mocap2e1.terrain import Terrain
from mocap2e1.train import Driver, train
from mocap2e1.train.checkpoint import write_slim
from mocap2e1.train.policy import Policy


@pytest.fixture(scope="module")
def library(entries, make_entry, tmp_path_factory):
    library = Library.create(tmp_path_factory.mktemp("train") / "library")
    for entry in (*entries, make_entry("glide"), replace(entries[0], name="bad", verdict="reject")):
        library.add(replace(entry, tracker=None))
    return library.path


@pytest.fixture(scope="module")
def run(library, tiny):
    train(library, library.with_name("run"), tiny)
    return library.with_name("run")


def test_unrefined_and_rejected_entries_are_left_out_unless_asked_for(library, run, tiny, tmp_path):
    used = json.loads((run / "run.json").read_text())["references"]
    assert used == {"flat": ["forward", "stand"], "mid": ["mid-0.60"]}
    asked = train(library, tmp_path / "run", replace(tiny, unrefined=True))
    assert asked.references["flat"] == ["forward", "glide", "stand"]


def test_a_library_with_nothing_refined_says_what_to_do(command, make_entry, tmp_path):
    Library.create(tmp_path / "library").add(make_entry())
    status, _, err = command("train", tmp_path / "library", "-o", tmp_path / "run")
    assert status == 1 and "--unrefined" in err and not (tmp_path / "run").exists()


def test_a_checkpoint_restores_everything_that_learns(make_learner, run, tiny):
    saved, learner = load_state(run / "checkpoint.pt"), make_learner()
    saved["curriculum"]["success"] += 0.25
    learner.load_state_dict(saved)
    assert saved["ppo"]["model"]["normaliser.count"] > 0
    assert learner.ppo.actor_optimiser.rate != tiny.ppo.learning_rate
    assert repr(learner.state_dict()) == repr(saved)


def test_a_runs_policy_is_the_recent_average_of_what_it_learned(make_learner, run):
    learner = make_learner(distil_steps=0)
    learner.ppo.steps, learner.ppo.actor_optimiser.rate = 10**8, 0.01
    before = learner.policy.model.log_std.detach().clone()
    learner.update()
    moved, followed = (p.model.log_std - before for p in (learner.policy, learner.average))
    assert 0 < followed.abs().max() < 0.01 * moved.abs().max()
    saved = load_state(run / "checkpoint.pt")["average"]
    torch.testing.assert_close(Policy.load(run).state_dict(), saved)


def test_resuming_goes_on_with_the_runs_own_settings(command, library, tiny, tmp_path):
    first = train(library, tmp_path, tiny)
    assert command("train", library, "-o", tmp_path, "--resume", "--minutes", 1e-6).status == 0
    log = EventAccumulator(str(tmp_path)).Reload()
    assert [event.step for event in log.Scalars("success/mid_up")] == [first.steps, 2 * first.steps]
    adam = load_state(tmp_path / "checkpoint.pt")["discriminator_optimiser"]["state"]
    assert adam[0]["step"] == torch.tensor(20.0 * tiny.style.updates)


def test_fine_tuning_keeps_the_networks_and_takes_the_users_course(command, library, run, tmp_path):
    (course := tmp_path / "wall.toml").write_text("[[obstacle]]\nheight = 0.6\n")
    write_slim(run, tmp_path / "slim")
    words = ("--start-from", tmp_path / "slim", "--terrain", course, "--minutes", 1e-6)
    assert command("train", library, "-o", tmp_path / "tuned", *words, "--robots", 32).status == 0
    before, after = (json.loads((r / "run.json").read_text()) for r in (run, tmp_path / "tuned"))
    assert after["config"]["hidden"] == before["config"]["hidden"] == [24]
    assert after["steps"] > before["steps"] and len(after["courses"]) == 1
    first, second = (Policy.load(r).model.actor.even[0].weight for r in (run, tmp_path / "tuned"))
    assert 0 < (first - second).norm() < 0.6 * first.norm()  # new weights would be 1.4 off


def test_the_shipped_policy_is_never_trained_in_place(command, library):
    status, _, err = command("train", library, "-o", "pretrained", "--resume")
    assert status == 1 and "--start-from pretrained" in err


def test_a_checkpoint_of_another_run_gets_one_clear_error(command, library, run, tmp_path):
    shutil.copy(run / "checkpoint.pt", tmp_path)
    record = json.loads((run / "run.json").read_text())
    record["config"]["hidden"] = [48]
    (tmp_path / "run.json").write_text(json.dumps(record))
    tuning = ("train", library, "-o", tmp_path / "tuned", "--start-from", tmp_path, "--robots", 8)
    for words in (("eval", tmp_path), tuning):
        status, _, err = command(*words)
        assert status == 1 and "does not fit" in err
    assert not (tmp_path / "tuned").exists()


def test_a_run_is_never_overwritten(library, run, tiny, contents):
    before = contents(run)
    with pytest.raises(FileError, match="--resume"):
        train(library, run, tiny)
    assert contents(run) == before


def test_an_untrained_policy_fails_and_its_episodes_replay(command, run, tmp_path):
    words = ("--course", "low", "--episodes", 3, "--seed", 1, "--json", "--record", tmp_path)
    score = json.loads(command("eval", run, *words).out)
    assert (score["episodes"], score["successes"], sum(score["failures"].values())) == (3, 0, 3)
    episodes = [read_mujoco(folder) for folder in sorted(tmp_path.glob("episode_*"))]
    assert len({episode.robot.friction for episode in episodes}) == 3
    for episode in episodes:
        motion = episode.motion[:20]
        assert 0.35 <= episode.terrain.mesh()[0][:, 2].max() <= 0.45
        states = motion.qpos, motion.qvel, motion.ctrl
        assert check_physical(episode.robot, episode.terrain, *states) is None


def test_an_unknown_course_lists_the_known_ones(command, run):
    status, _, err = command("eval", run, "--course", "moon")
    assert status == 1 and "low, mid, high" in err


def test_a_driver_steps_and_starts_over(run):
    driver = Driver(run, Terrain())
    heights = [driver.step((0.5, 0, 0))[2] for _ in range(150)]
    driver.reset()
    assert heights[-1] < 0.5 < driver.step((0, 0, 0))[2]
