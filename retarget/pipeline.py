"""From a person's motion to the E1's."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.measures.kinematic import measure
from mocap2e1.measures.surfaces import find_holds
from mocap2e1.motion import Motion
from mocap2e1.retarget.plan import plan
from mocap2e1.retarget.refit import refit
from mocap2e1.retarget.solver import solve
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain

_LEG_SHARE = 0.985
"""How long the person's legs become, against the robot's. The rest keeps its knees bent."""


@dataclass(frozen=True, eq=False)
class Retargeted:
    """A motion of the E1 and what it came from, in the robot's metres and frame for frame."""

    motion: Motion
    terrain: Terrain
    human: HumanMotion
    contacts: Contacts
    scale: float  # robot's metres per person's metre
    measures: dict[str, float]


def retarget(
    human: HumanMotion,
    contacts: Contacts,
    terrain: Terrain,
    robot: Robot,
    *,
    obstacle_height: float | None = None,
    obstacle_depth: float | None = None,
) -> Retargeted:
    """Make the robot move as the person did, on their terrain scaled to its size."""
    scale = body_scale(robot, human)
    human = HumanMotion(human.positions * scale)
    terrain = terrain.transformed(np.diag([scale, scale, scale, 1]))
    if obstacle_height is not None or obstacle_depth is not None:
        human, contacts, terrain = refit(human, contacts, terrain, obstacle_height, obstacle_depth)
    holds = find_holds(human, contacts, terrain)
    motion = Motion(solve(robot, *plan(robot, human, contacts, terrain, holds)))
    return Retargeted(
        motion, terrain, human, contacts, scale, measure(robot, terrain, motion, human, contacts)
    )


def body_scale(robot: Robot, human: HumanMotion) -> float:
    """Return the factor that gives the person the robot's legs."""
    legs = [bone for name, bone in bones(robot).items() if name.endswith(("thigh", "shin"))]
    theirs = sum(
        np.median(np.linalg.norm(human.joint(bone.end) - human.joint(bone.start), axis=1))
        for bone in legs
    )
    return float(_LEG_SHARE * sum(np.linalg.norm(bone.tip) for bone in legs) / theirs)
