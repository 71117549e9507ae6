"""How a run's robots are shared among processes. Threads speed up only the physics."""

from dataclasses import replace

from mocap2e1.learning.config import Device
from mocap2e1.learning.joining import is_launched
from mocap2e1.sim.physics import core_count
from mocap2e1.train.config import TrainConfig

_FEWEST_ROBOTS = 384  # that are worth a process


def shared_out(config: TrainConfig, device: Device) -> tuple[int, TrainConfig]:
    """Return how many helpers this process should start, and the settings of each member."""
    if device != "cpu" or is_launched():
        return 0, config
    members = max(min(core_count(), config.robots // _FEWEST_ROBOTS), 1)
    return members - 1, replace(config, robots=config.robots // members)
