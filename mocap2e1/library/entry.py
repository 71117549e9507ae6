"""What the library keeps of one motion."""

from dataclasses import dataclass, field
from typing import Literal

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain, TerrainClass

Setting = str | int | float | bool | None


@dataclass(frozen=True)
class Source:
    """The clip that an entry came from."""

    name: str  # the file's, without its folder
    sha256: str
    start: float  # s into the clip, of the entry's first frame
    end: float
    credit: str = ""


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
    measures: dict[str, float] = field(default_factory=dict)
    class_override: TerrainClass | None = None
    tags: tuple[str, ...] = ()
    verdict: Literal["keep", "reject"] | None = None  # the user's; training skips rejected entries

    @property
    def terrain_class(self) -> TerrainClass:
        return self.class_override or self.derived_class

    @property
    def motion(self) -> Motion:
        """The refined motion if there is one, else the retargeted one."""
        return self.refined or self.retargeted
