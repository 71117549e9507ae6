"""What a refinement can be told."""

from dataclasses import dataclass
from pathlib import Path

GENERAL_TRACKER = Path(__file__).with_name("tracker.pt")
"""Trained on many clips, and the starting point for each new one."""


@dataclass(frozen=True, kw_only=True)
class RefineConfig:
    minutes: float | None = None  # at most; by default 3, and 1.7 for each second of motion
    seed: int = 0
    tracker: Path | None = GENERAL_TRACKER  # None learns from scratch
    checkpoint: Path | None = None  # a file that keeps progress, and from which it resumes

    def budget(self, duration: float) -> float:
        """Return the seconds that `duration` seconds of motion may take."""
        return 60 * (3 + 1.7 * duration if self.minutes is None else self.minutes)
