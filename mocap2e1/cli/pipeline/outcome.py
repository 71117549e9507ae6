"""What a conversion reports, as it goes and at its end."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mocap2e1.errors import FileError, UserError
from mocap2e1.library import Summary
from mocap2e1.terrain import TerrainClass


@dataclass(frozen=True)
class Outcome:
    """What became of one motion, or of a clip that gave none."""

    clip: str
    status: Literal["refined", "unrefined", "not physical", "error"]
    name: str | None = None  # the entry's, if one is filed
    message: str = ""  # for a failure, when and why
    skipped: bool = False  # an earlier run had done the work
    terrain_class: TerrainClass | None = None
    height: float = 0.0  # m, of the largest step
    duration: float = 0.0

    @property
    def ok(self) -> bool:
        return self.status in ("refined", "unrefined")

    @classmethod
    def of_entry(cls, summary: Summary, *, skipped: bool, refining: bool = True) -> "Outcome":
        """Return the outcome of a filed motion, which fails if it was to be refined and is not."""
        failed = refining and not summary.refined
        return cls(
            clip=summary.source.name,
            status="not physical" if failed else summary.status,
            name=summary.name,
            message=str(summary.failure or ""),
            skipped=skipped,
            terrain_class=summary.terrain_class,
            height=summary.height,
            duration=round(summary.duration, 2),
        )

    @classmethod
    def of_error(cls, path: Path, error: Exception, place: str = "") -> "Outcome":
        """Return the outcome of work that raised, with a message that names the file."""
        if isinstance(error, UserError):
            message = str(error)
        else:
            logging.getLogger("mocap2e1").debug("%s", path, exc_info=error)
            message = (
                f"{type(error).__name__}: {error}. This is a fault of mocap2e1's; "
                "MOCAP2E1_DEBUG=1 shows where it lies."
            )
        named = isinstance(error, FileError) and error.path == path
        return cls(str(path), "error", message=message if named else f"{path}{place}: {message}")


class Observer:
    """Is told how a conversion goes. This one does nothing with it."""

    def progress(self, task: str, fraction: float, text: str) -> None:
        """`task` has come this far, from 0 to 1. Only one task runs at a time."""

    def remark(self, text: str) -> None:
        """Something was assumed, or fell short, and the user should know."""

    def outcome(self, outcome: Outcome) -> None:
        """Nothing more will happen to this motion."""
