"""From a person's motion to the E1's."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.measures.kinematic import frame_measures, totals
from mocap2e1.measures.surfaces import LIMB_LINKS, find_holds, touching
from mocap2e1.motion import Motion
from mocap2e1.retarget.faults import Fault, find_faults
from mocap2e1.retarget.plan import plan
from mocap2e1.retarget.refit import RefitError, refit
from mocap2e1.retarget.solver import CAREFUL, QUICK, Schedule, solve
from mocap2e1.retarget.terms import Balance, Term
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.terrain.classes import largest_step
from mocap2e1.units import Floats

_GRAVE_MISS = 3.0  # times what a target allows: such a re-fit is of no use
_LEG_SHARE = 0.985
"""How long the person's legs become, against the robot's. The rest keeps its knees bent."""


@dataclass(frozen=True, eq=False)
class Retargeted:
    """A motion of the E1 and what it came from, in the robot's metres and frame for frame.

    After a re-fit, the terrain, the person and the contacts are the re-fitted ones.
    """

    motion: Motion
    terrain: Terrain
    human: HumanMotion
    contacts: Contacts
    scale: float  # robot's metres per person's metre
    natural_height: float  # of the largest rise or drop on the path, before any re-fit
    measures: dict[str, float]
    faults: list[Fault]  # where the motion misses a target of quality; none, as a rule


def retarget(
    human: HumanMotion,
    contacts: Contacts,
    terrain: Terrain,
    robot: Robot,
    *,
    obstacle_height: float | None = None,
    obstacle_depth: float | None = None,
) -> Retargeted:
    """Make the robot move as the person did, on their terrain scaled to its size.

    Args:
        human: In the person's metres, as `find_stretches` gives it.
        contacts: The person's.
        terrain: In the person's metres.
        robot: The E1, with the limits to keep to.
        obstacle_height: Re-fit the motion so that the largest single rise or drop on its path is
            this, in the robot's metres. The lowest level that it stands on becomes the floor.
        obstacle_depth: Re-fit it so that its highest top is this deep, from where it is entered.

    Raises:
        RefitError: There is no obstacle to re-fit, or the new one is out of reach.
    """
    scale, own_contacts = body_scale(robot, human), contacts
    human = HumanMotion(human.positions * scale)
    terrain = terrain.transformed(np.diag([scale, scale, scale, 1]))
    natural_height = largest_step(terrain, human.joint("pelvis"))
    refits = obstacle_height is not None or obstacle_depth is not None
    if refits:
        human, contacts, terrain = refit(human, contacts, terrain, obstacle_height, obstacle_depth)
    holds = find_holds(human, contacts, terrain)
    seed, terms = plan(robot, human, contacts, terrain, holds)

    def attempt(schedule: Schedule, terms: list[Term], seed: Floats) -> Retargeted:
        with threadpool_limits(1, "blas"):  # on so narrow a band, more threads only spin
            motion = Motion(solve(robot, seed, terms, schedule))
        frames = frame_measures(robot, terrain, motion.qpos)
        measures = totals(robot, terrain, frames, human, contacts, holds)
        measures["contact_kept"] *= _share_left(contacts, own_contacts)
        faults = find_faults(frames, measures, own_contacts, holds)
        return Retargeted(motion, terrain, human, contacts, scale, natural_height, measures, faults)

    best = attempt(QUICK, terms, seed)
    if any(fault.measure == "contact_kept" for fault in best.faults):
        eased = [term.eased() if isinstance(term, Balance) else term for term in terms]
        best = min(best, attempt(QUICK, eased, best.motion.qpos), key=_misses)
    if any(fault.measure != "contact_kept" for fault in best.faults):  # care adds no reach
        best = min(best, attempt(CAREFUL, terms, seed), key=_misses)
    if refits and (grave := [fault for fault in best.faults if fault.miss > _GRAVE_MISS]):
        raise RefitError(
            f"that obstacle is out of reach: {grave[0]}. Ask for one nearer the clip's"
        )
    return best


def _misses(fit: Retargeted) -> float:
    return sum(fault.miss for fault in fit.faults)


def body_scale(robot: Robot, human: HumanMotion) -> float:
    """Return the factor that gives the person the robot's legs."""
    legs = [bone for name, bone in bones(robot).items() if name.endswith(("thigh", "shin"))]
    theirs = sum(
        np.median(np.linalg.norm(human.joint(bone.end) - human.joint(bone.start), axis=1))
        for bone in legs
    )
    return float(_LEG_SHARE * sum(np.linalg.norm(bone.tip) for bone in legs) / theirs)


def _share_left(contacts: Contacts, before: Contacts) -> float:
    """Return the share of the person's own contacts that a re-fit did not give up."""
    left, had = (sum(touching(c, limb).sum() for limb in LIMB_LINKS) for c in (contacts, before))
    return float(left / had) if had else 1.0
