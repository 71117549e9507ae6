"""Learning's settings, apart from torch so that a run can be described without it."""

from dataclasses import dataclass
from typing import Literal

Device = Literal["cpu", "cuda", "warp-cpu"]
"""Where learning runs. `warp-cpu` tries the GPU's back end on the processor, slowly."""


@dataclass(frozen=True)
class PpoConfig:
    horizon: int = 12  # control steps between updates
    epochs: int = 4
    minibatches: int = 2
    discount: float = 0.97
    gae: float = 0.75
    clip: float = 0.2
    target_kl: float = 0.04  # per update; the actor's learning rate follows it
    settling: float = 0.0  # that target is divided by 1 + this for each million steps,
    critic_rate: float = 1e-3  # and this by the root of that
    learning_rate: float = 1e-3  # of the actor, at first
    entropy: float = 0.003
    muon: bool = False  # in place of Adam
    levelling: float = 0.0  # 1 gives calm and perilous states advantages of one size
    normalised_by: float | None = None  # steps, after which the normaliser holds still
    restraint: float = 0.003  # weight of the squared mean action, which keeps idle joints quiet
