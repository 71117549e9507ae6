"""What a training run can be told."""

from dataclasses import dataclass

from mocap2e1.learning.config import PpoConfig
from mocap2e1.terrain.classes import TerrainClass

_PPO = PpoConfig(discount=0.98, gae=0.85, target_kl=0.05, restraint=0)


@dataclass(frozen=True)
class StyleConfig:
    """The discriminator, and the reward that it gives."""

    window: int = 2  # frames that it judges at once
    scan_stride: int = 5  # it sees every this-many-th row and column of the height scan
    hidden: tuple[int, ...] = (256, 128)
    learning_rate: float = 3e-4
    updates: int = 3  # gradient steps for each PPO update
    batch: int = 512  # windows of the policy's, and as many of the references'
    gradient_penalty: float = 5.0
    weight: float = 1.0  # of its reward, beside a task reward of at most 1


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """Everything but `minutes` is fixed when a run starts."""

    minutes: float = 20.0
    seed: int = 0
    classes: tuple[TerrainClass, ...] = ("flat", "low", "mid", "high")  # one head each
    unrefined: bool = False  # also learn from motions that are not physical
    robots: int = 256  # simulated at once
    hidden: tuple[int, ...] = (128, 64)  # units for each side of the body
    reference_starts: float = 0.7  # share of episodes that start within a reference
    ppo: PpoConfig = _PPO
    style: StyleConfig = StyleConfig()
