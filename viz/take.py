"""What is shown at once: the stages of one motion, on their terrain."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.library.entry import Entry, Failure
from mocap2e1.motion import Motion
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats
from mocap2e1.viz.figures import Figure, bone_frames, human_figure, robot_figure

HUMAN = "human"
"""The name of the person among a take's actors."""

_ROBOT_HEIGHT = 1.37  # m


@dataclass(frozen=True, eq=False)
class Take:
    """Motions of the robot by label, and the person that they came from, all starting together."""

    robot: Robot
    terrain: Terrain
    motions: dict[str, Motion]  # the last is the main one
    human: HumanMotion | None = None
    contacts: Contacts | None = None  # the human's
    failure: Failure | None = None
    start: float = 0.0  # s, the time shown at frame 0
    facts: dict[str, str] = field(default_factory=dict)  # what was decided in reading a clip

    @classmethod
    def of_entry(cls, entry: Entry) -> "Take":
        motions = {"retargeted": entry.retargeted}
        if entry.refined:
            motions["refined"] = entry.refined
        stages = (entry.terrain, motions, entry.human, entry.contacts, entry.failure)
        return cls(entry.robot, *stages)

    def __len__(self) -> int:
        return max(len(self.path(actor)) for actor in self.actors)

    @property
    def actors(self) -> list[str]:
        """The names of all who move. The last is the main one."""
        return [*([HUMAN] if self.human else []), *self.motions]

    @cached_property
    def height(self) -> float:
        """About how tall the main actor is."""
        if self.motions or not self.human:
            return _ROBOT_HEIGHT
        thigh = self.human.joint("l_hip")[0] - self.human.joint("l_knee")[0]
        shin = self.human.joint("l_knee")[0] - self.human.joint("l_ankle")[0]
        return 2.15 * float(np.linalg.norm(thigh) + np.linalg.norm(shin))

    def path(self, actor: str) -> Floats:
        """Return the (T, 3) path of an actor's pelvis."""
        if self.human and actor == HUMAN:
            return self.human.joint("pelvis")
        return self.motions[actor].qpos[:, :3]

    def clamp(self, actor: str, frame: int) -> int:
        """Return the frame of an actor's own to show. One who has finished holds still."""
        return min(frame, len(self.path(actor)) - 1)

    def figure(self, actor: str) -> Figure:
        return self._human_figure if actor == HUMAN else robot_figure(self.robot)

    def pose(self, actor: str, frame: int) -> tuple[Floats, Floats]:
        """Return the positions and rotations of an actor's parts."""
        from mocap2e1.robot.kinematics import link_states  # listing motions needs no numba

        frame = self.clamp(actor, frame)
        if self.human and actor == HUMAN:
            return bone_frames(self.human.positions[frame])
        links = link_states(self.robot, self.motions[actor].qpos[frame][None])
        return links.pos[0], links.quat[0]

    @cached_property
    def _human_figure(self) -> Figure:
        assert self.human
        return human_figure(self.human.positions)
