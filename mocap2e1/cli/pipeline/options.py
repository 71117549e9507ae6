"""What the user may say about a conversion."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from mocap2e1.cli.common import Flag
from mocap2e1.errors import UserError
from mocap2e1.learning.config import Device
from mocap2e1.mocap import ReadOptions
from mocap2e1.robot import Limits, Robot, e1
from mocap2e1.terrain import TerrainClass


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How hard refinement tries."""

    minutes: float | None = None
    """The most time to spend on refining each motion. By default it follows from the motion."""
    seed: int = 0
    """Seeds refinement. A motion that failed is tried again only with another seed or budget."""
    device: Device = "cpu"
    """Where the tracker practises. What is kept is always verified on the processor."""

    def __post_init__(self) -> None:
        _require_positive(minutes=self.minutes)
        if not 0 <= self.seed < 2**32:
            raise UserError(f"--seed must lie between 0 and {2**32 - 1}, not at {self.seed}.")
        if self.device != "cpu":
            from mocap2e1.sim.device import check_device  # brings in torch

            check_device(self.device)


@dataclass(frozen=True, kw_only=True)
class ClipOptions:
    """Which part of a file to take, and on what ground."""

    start: float | None = None
    """Convert one stretch, from this time in the file, in seconds. By default a take is split."""
    end: float | None = None
    """The end of that stretch."""
    terrain: Path | None = None
    """A mesh of the obstacles, in the clip's coordinates. By default the motion reveals them."""
    flat: Flag = False
    """The ground is flat, whatever the motion's heights suggest."""
    keep_drift: Flag = False
    """Take the capture's heights and travel as true, and correct neither."""
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        _require_positive(end=self.end)
        if self.start is not None and not 0 <= self.start < (self.end or math.inf):
            raise UserError(f"--start must be 0 or more and before --end, not {self.start:g}.")
        if self.flat and self.terrain:
            raise UserError("--flat and --terrain contradict each other: give one.")


@dataclass(frozen=True, kw_only=True)
class ConvertOptions(ClipOptions):
    """How clips become entries."""

    obstacle_height: float | None = None
    """Re-fit the motion to an obstacle of this height, in the robot's metres."""
    obstacle_depth: float | None = None
    """Re-fit the motion to an obstacle of this depth along its path, in the robot's metres."""
    limits: Limits = "highest"
    """The torque and speed limits: the vendor's highest, or its cautious training figures."""
    urdf: Path | None = None
    """The vendor's URDF, in place of the built-in robot's frames, inertias and look."""
    refine: bool = True
    """Make the motions physical. Without it they are filed as kinematic, to be refined later."""
    name: str | None = None
    """The entry's name. By default it is the clip's."""
    terrain_class: Annotated[TerrainClass | None, tyro.conf.arg(name="class")] = None
    """File under this class, not the one that the terrain gives."""
    tag: Annotated[tuple[str, ...], tyro.conf.UseAppendAction] = ()
    """A tag for the entries."""
    credit: str | None = None
    """Whom to credit for the clips. It stays with the entries."""
    jobs: int | None = None
    """How many clips to read and retarget at once. By default, one per core."""
    ray: Annotated[str | None, tyro.conf.arg(metavar="ADDRESS")] = None
    """Spread the clips over the Ray cluster at this address. Its machines need the same files."""
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = {"obstacle_height": self.obstacle_height, "obstacle_depth": self.obstacle_depth}
        _require_positive(**sizes, jobs=self.jobs)

    @property
    def refits(self) -> bool:
        return self.obstacle_height is not None or self.obstacle_depth is not None

    def robot(self) -> Robot:
        if self.urdf is None:
            return e1(self.limits)
        from mocap2e1.robot.urdf import read_urdf

        return read_urdf(self.urdf, self.limits)

    def shaping(self) -> dict[str, Path | str | float | bool]:
        """Return the options that were given and that shape the retargeted motion."""
        keys = [*vars(ClipOptions()), "obstacle_height", "obstacle_depth", "urdf"]
        usual = vars(ConvertOptions()) | vars(ReadOptions())
        values = {key: getattr(self, key) for key in keys if key != "reading"} | vars(self.reading)
        return {"limits": self.limits} | {k: v for k, v in values.items() if v != usual[k]}


def _require_positive(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not 0 < value < math.inf:
            raise UserError(f"--{name.replace('_', '-')} must be above 0, not {value:g}.")
