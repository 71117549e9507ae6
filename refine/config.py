"""What a refinement can be told."""

from dataclasses import dataclass
from pathlib import Path

from mocap2e1.learning.config import Device

GENERAL_TRACKER = Path(__file__).with_name("tracker.npz")
"""Trained on many motions, and the starting point for each new one."""


@dataclass(frozen=True, kw_only=True)
class RefineConfig:
    minutes: float | None = None  # for each motion, at most; by default 5, and 1.5 a second of it
    seed: int = 0
    device: Device = "cpu"
    tracker: Path | None = GENERAL_TRACKER  # None learns from scratch

    def budget(self, duration: float) -> float:
        """Return the seconds that a motion of `duration` seconds may take."""
        return 60 * (5 + 1.5 * duration if self.minutes is None else self.minutes)
