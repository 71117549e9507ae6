"""The motions that a tracker follows."""

from collections.abc import Sequence
from typing import NamedTuple

from mocap2e1.motion import Motion
from mocap2e1.refine.body import BodyReader
from mocap2e1.robot import Robot
from mocap2e1.sim.timeline import Timeline
from mocap2e1.terrain import Terrain


class Demonstration(NamedTuple):
    """A retargeted motion on its terrain."""

    terrain: Terrain
    motion: Motion


class Reference(Timeline):
    """Demonstrations, with the `Body` of every frame."""

    def __init__(self, robot: Robot, demonstrations: Sequence[Demonstration]) -> None:
        super().__init__(robot, demonstrations)
        self.reader = BodyReader(robot, self.terrain)
        self.body = self.reader.read(self.state)
