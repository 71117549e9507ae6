import pytest

from mocap2e1.learning.config import PpoConfig
from mocap2e1.library import Library
from mocap2e1.train import StyleConfig, TrainConfig


@pytest.fixture(scope="session")
def tiny():
    """Settings under which a run takes a second."""
    style = StyleConfig(hidden=(32, 16), batch=64)
    return TrainConfig(minutes=1e-6, robots=16, hidden=(16,), ppo=PpoConfig(horizon=4), style=style)


@pytest.fixture(scope="session")
def entries():
    return [Library.open("starter").load(name) for name in ("forward", "stand", "mid-0.60")]
