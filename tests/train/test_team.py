"""Two processes that train one policy: started as `torchrun` would, or by `train` itself."""

import os
import socket
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from multiprocessing import active_children

import pytest
import torch

from mocap2e1.errors import UserError
from mocap2e1.learning import team
from mocap2e1.learning.joining import joined
from mocap2e1.learning.storage import load_state
from mocap2e1.train import TrainConfig, sharing, train
from mocap2e1.train.run import read_record

MEMBER = """
import os, sys, torch
from mocap2e1.train import TrainConfig, loop, train, trainer

def learn(learner, *rest):
    record = loop.learn(learner, *rest)
    state = learner.state_dict() | {"qpos": learner.task.sim.state.qpos}
    torch.save(state, f"{sys.argv[1]}-{os.environ['RANK']}.pt")
    return record

trainer.learn, loop._CHECKPOINT_EVERY = learn, 0
config = TrainConfig(minutes=float(sys.argv[2]), robots=8, hidden=(24,), distil_steps=500)
train("starter/mid-0.60", sys.argv[1], config, resume=len(sys.argv) > 3)
"""


@pytest.fixture
def launch():
    members = []

    def start(*words):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1])}
        shared = os.environ | place | {"WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
        line = [sys.executable, "-c", MEMBER, *map(str, words)]
        members.extend(subprocess.Popen(line, env=shared | {"RANK": rank}) for rank in "01")
        return members[-2:]

    yield start
    for member in members:
        member.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_members_stay_identical_and_go_on_after_one_is_killed(launch, tmp_path):
    run = tmp_path / "run"
    first, second = launch(run, 5)
    while not ((run / "run.json").exists() and read_record(run).steps):
        assert first.poll() is None
        time.sleep(0.1)
    second.kill()
    assert first.wait(60) != 0
    steps = load_state(run / "checkpoint.pt")["ppo"]["steps"]

    assert [member.wait(120) for member in launch(run, 1e-6, "resume")] == [0, 0]
    ours, theirs = (load_state(tmp_path / f"run-{rank}.pt") for rank in "01")
    assert ours["ppo"]["steps"] == read_record(run).steps == steps + 10 * 12 * 8 * 2
    assert not torch.equal(ours["qpos"], theirs["qpos"])
    torch.testing.assert_close(ours["ppo"]["model"], theirs["ppo"]["model"], atol=0, rtol=0)
    for part in ("average", "perception", "discriminator", "curriculum"):
        torch.testing.assert_close(ours[part], theirs[part], atol=0, rtol=0)


@pytest.mark.parametrize(
    ("cores", "robots", "device", "helpers", "each"),
    [
        (2, 768, "cpu", 1, 384),
        (1, 768, "cpu", 0, 768),
        (16, 4096, "cpu", 9, 409),
        (16, 100, "cpu", 0, 100),
        (16, 4096, "cuda", 0, 4096),
    ],
)
def test_robots_are_shared_among_the_cores(monkeypatch, cores, robots, device, helpers, each):
    monkeypatch.setattr(sharing, "core_count", lambda: cores)
    config = TrainConfig(robots=robots)
    assert sharing.shared_out(config, device) == (helpers, TrainConfig(robots=each))
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert sharing.shared_out(config, device) == (0, config)


def test_a_run_starts_its_own_helper_and_goes_on_after_it_is_killed(monkeypatch, tiny, tmp_path):
    monkeypatch.setattr(sharing, "core_count", lambda: 2)
    monkeypatch.setattr(sharing, "_FEWEST_ROBOTS", 8)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "another")  # its own team keeps to loopback
    others = set(active_children())

    def kill(share, record):
        for helper in set(active_children()) - others:
            helper.terminate()

    with pytest.raises(UserError, match="another training process has stopped"):
        train("starter/mid-0.60", tmp_path, replace(tiny, minutes=5), on_progress=kill)
    record = train("starter/mid-0.60", tmp_path, tiny, resume=True)
    assert (record.steps, record.config.robots) == (10 * 4 * 16, 16)
    assert set(active_children()) <= others and os.environ["GLOO_SOCKET_IFNAME"] == "another"


def test_a_helpers_own_error_is_the_one_that_is_raised():
    with pytest.raises(ZeroDivisionError), joined(1, partial(divmod, 1, 0)):
        team.average(torch.zeros(1))
