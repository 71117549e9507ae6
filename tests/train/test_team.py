"""Two processes that train one policy, as `torchrun` starts them."""

import os
import socket
import subprocess
import sys
import time

import pytest
import torch

from mocap2e1.learning.storage import load_state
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
