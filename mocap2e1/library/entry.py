"""What the library keeps of one motion."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.errors import UserError
from mocap2e1.human import HumanMotion
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain, TerrainClass, classes
from mocap2e1.units import DT, FPS, Bools, Floats

Setting = str | int | float | bool | None
Verdict = Literal["keep", "reject"]


@dataclass(frozen=True)
class Source:
    """The clip that an entry came from."""

    name: str  # the file's, without its folder
    sha256: str
    start: float  # s into the clip, of the entry's first frame
    end: float
    credit: str = ""
    recipe: str = ""  # a digest of the clip and of the options that shaped its conversion
    part: tuple[int, int] = (1, 1)  # which of how many stretches that conversion gave


@dataclass(frozen=True)
class Failure:
    """When and why a motion could not be made physical."""

    start: float  # s into the entry
    end: float
    cause: str

    def __str__(self) -> str:
        return f"{self.cause}, {self.start:.1f}-{self.end:.1f} s"


@dataclass(frozen=True, eq=False)
class Entry:
    """One motion at every stage. All are in the robot's metres, on `terrain`, frame for frame."""

    name: str
    source: Source
    settings: dict[str, Setting]  # the conversion's, and what was decided about the clip
    robot: Robot
    terrain: Terrain
    derived_class: TerrainClass
    retargeted: Motion
    human: HumanMotion | None = None  # None for a motion that came as the robot's own
    contacts: Contacts | None = None  # the human's
    refined: Rollout | None = None  # always physical
    failure: Failure | None = None  # set if refinement was tried and failed
    tracker: str | None = None  # what refined it, as `Library.add_tracker` named it
    measures: dict[str, float] = field(default_factory=dict)
    class_override: TerrainClass | None = None
    tags: tuple[str, ...] = ()
    verdict: Verdict | None = None  # the user's; training skips rejected entries

    @property
    def terrain_class(self) -> TerrainClass:
        return self.class_override or self.derived_class

    @property
    def motion(self) -> Motion:
        """The refined motion if there is one, else the retargeted one."""
        return self.refined or self.retargeted

    @property
    def height(self) -> float:
        """The largest single rise or drop along the motion, in metres."""
        if not self.terrain.solids:
            return 0.0
        return classes.largest_step(self.terrain, self.retargeted.qpos[:, :3])

    def check(self) -> None:
        """Raise unless every stage is finite and has the retargeted motion's frames."""
        stages: dict[str, list[Floats | Bools]] = {
            "retargeted motion": [self.retargeted.qpos],
            "human motion": [self.human.positions] if self.human else [],
            "contacts": [self.contacts.touching] if self.contacts else [],
            "refined motion": list(self.refined.arrays().values()) if self.refined else [],
        }
        for stage, arrays in stages.items():
            if any(len(array) != len(self.retargeted) or not len(array) for array in arrays):
                raise UserError(f"The {stage} of {self.name} has the wrong number of frames.")
            if not all(np.isfinite(array).all() for array in arrays):
                raise UserError(f"The {stage} of {self.name} holds NaN or infinite values.")

    def trimmed(self, start: float = 0.0, end: float | None = None) -> "Entry":
        """Return the part between two times, in seconds from the first frame.

        The class is derived anew and a failure is dropped. The measures stay the whole motion's.
        """
        duration = self.retargeted.duration
        end = duration if end is None else end
        if not 0 <= start < end <= duration + DT or round(start * FPS) >= round(end * FPS):
            raise UserError(
                f"{self.name} lasts {duration:.2f} s and cannot be trimmed to {start:g}-{end:g} s."
            )
        frames = slice(round(start * FPS), round(end * FPS) + 1)
        retargeted, begin = self.retargeted[frames], self.source.start + frames.start * DT
        return replace(
            self,
            source=replace(self.source, start=begin, end=begin + retargeted.duration),
            derived_class=classes.classify(self.terrain, retargeted.qpos[:, :3]),
            retargeted=retargeted,
            human=self.human and self.human[frames],
            contacts=self.contacts and self.contacts[frames],
            refined=self.refined and self.refined[frames],
            failure=None,
        )
