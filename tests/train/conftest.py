from dataclasses import replace

import pytest
import torch

from mocap2e1.library import Library
from mocap2e1.train import PerceptionConfig, StyleConfig, TrainConfig
from mocap2e1.train.learner import Learner
from mocap2e1.train.references import References
from mocap2e1.train.selection import select_entries


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def tiny():
    """Settings under which a run takes a second, and leaves its teachers halfway."""
    return TrainConfig(
        minutes=1e-6,
        robots=16,
        hidden=(24,),
        critic_hidden=(24,),
        distil_steps=300,
        ppo=replace(TrainConfig.ppo, horizon=4),
        perception=PerceptionConfig(features=8, hidden=24),
        style=StyleConfig(hidden=(32, 16), batch=64),
    )


@pytest.fixture(scope="session")
def entries():
    return [Library.open("starter").load(name) for name in ("forward", "stand", "mid-0.60")]


@pytest.fixture(scope="session")
def references(entries, tiny):
    return References(entries[0].robot, entries, tiny)


@pytest.fixture(scope="session")
def make_learner(entries, tiny):
    trackers = select_entries("starter", tiny).trackers()

    def make(config=tiny, entries=entries, courses=(), **changes):
        own = {entry.name: trackers.get(entry.name, trackers["stand"]) for entry in entries}
        return Learner(entries[0].robot, entries, own, courses, replace(config, **changes))

    return make
