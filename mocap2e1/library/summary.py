"""What is known of an entry without reading its arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

from mocap2e1.library.entry import Failure, Setting, Source, Verdict
from mocap2e1.terrain import TerrainClass
from mocap2e1.units import DT

Status = Literal["refined", "unrefined", "damaged"]


@dataclass(frozen=True)
class ArrayFile:
    """The file that holds an entry's motions, terrain and robot."""

    sha256: str
    size: int

    @property
    def name(self) -> str:
        return f"motion-{self.sha256[:12]}.npz"


@dataclass(frozen=True)
class Summary:
    """An entry's `entry.json`. Fields that `Entry` has too mean the same there."""

    name: str
    source: Source
    frames: int
    refined: bool
    failure: Failure | None
    derived_class: TerrainClass
    height: float  # m: the largest single rise or drop along the motion
    speed: float  # m/s: the base's mean, over the ground
    class_override: TerrainClass | None
    tags: tuple[str, ...]
    verdict: Verdict | None
    measures: dict[str, float]
    settings: dict[str, Setting]
    identity: str  # a digest of the robot, the terrain and the retargeted motion
    signature: tuple[float, ...]  # close for motions that look alike
    arrays: ArrayFile
    tracker: str | None = None

    @property
    def status(self) -> Literal["refined", "unrefined"]:
        return "refined" if self.refined else "unrefined"

    @property
    def terrain_class(self) -> TerrainClass:
        return self.class_override or self.derived_class

    @property
    def duration(self) -> float:
        return (self.frames - 1) * DT

    @property
    def trainable(self) -> bool:
        """Whether training uses this entry by default."""
        return self.refined and self.verdict != "reject"


@dataclass(frozen=True)
class Damaged:
    """An entry whose files cannot be read."""

    name: str
    cause: str
    status: ClassVar[Status] = "damaged"


def readable(summaries: Iterable[Summary | Damaged]) -> list[Summary]:
    """Return the summaries of the entries that are not damaged."""
    return [summary for summary in summaries if isinstance(summary, Summary)]
