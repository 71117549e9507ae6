"""Turns a person's motion and contacts into the terms that the solver is to meet."""

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.measures.surfaces import LIMB_SITES, Hold, frames_held
from mocap2e1.retarget.balance import centre_of_mass
from mocap2e1.retarget.clearance import Clear
from mocap2e1.retarget.feet import FootPlan, foot_wishes, plan_foot
from mocap2e1.retarget.joint_terms import Ease, Limits
from mocap2e1.retarget.leaning import leaning_wishes
from mocap2e1.retarget.seed import hips_in_base, seed_poses, trunk_frames
from mocap2e1.retarget.terms import Balance, Term, terms_of
from mocap2e1.retarget.vectors import UP, blurred, bridged, cross, dot, eased, frames_from, unit
from mocap2e1.retarget.wishes import Aim, Reach, Wish
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats

_BASE, _WAIST = 0, LINK_NAMES.index("waist_yaw_link")
_AHEAD = 0.13  # m
_BONE_WEIGHTS = {"thigh": 0.7, "shin": 0.7, "upper_arm": 1.0, "forearm": 1.0}


def plan(
    robot: Robot, human: HumanMotion, contacts: Contacts, terrain: Terrain, holds: list[Hold]
) -> tuple[Floats, list[Term]]:
    """Return rough (T, 30) poses and the terms. Everything is in the robot's metres."""
    held = {
        limb: frames_held(len(human), [hold for hold in holds if hold.limb == limb])
        for limb in LIMB_SITES
    }
    feet = [plan_foot(robot, side, human, contacts, terrain, holds) for side in "lr"]
    hips = _hips(human, feet)
    leaning = np.any([flags for limb, flags in held.items() if "foot" not in limb], axis=0)
    upright = eased(frames_from(leaning) / 25)
    on_feet = ~leaning & (feet[0].stance | feet[1].stance)
    wishes = [
        *_likeness(robot, human, hips, upright),
        *(wish for foot in feet for wish in foot_wishes(foot)),
        *leaning_wishes(robot, human, holds),
    ]
    terms = [
        *terms_of(wishes),
        Balance(centre_of_mass(human, feet, on_feet)),
        Clear(robot, terrain, held),
        Ease(robot.default_angles),
        Limits(robot.ranges, robot.velocity),
    ]
    return seed_poses(robot, human, hips, feet, _on_hands(human, held)), terms


def _hips(human: HumanMotion, feet: list[FootPlan]) -> Floats:
    """Return the (T, 3) path of the person's hips, raised by as much as their ankles were."""
    rise = np.mean([foot.ankle - human.joint(f"{foot.side}_ankle") for foot in feet], axis=0)
    rise = blurred(bridged(rise, feet[0].stance | feet[1].stance), 10.0)
    return human.joint("pelvis") + rise * [0, 0, 1]


def _on_hands(human: HumanMotion, held: dict[str, Bools]) -> Floats:
    """Return (T,) shares, near 1 where the person leans forward on a hand, as in a mantle."""
    forward = unit(cross(human.joint("l_hip") - human.joint("r_hip"), UP))
    ahead = [
        held[hand] & (dot(human.joint(hand) - human.joint("pelvis"), forward) > _AHEAD)
        for hand in ("l_hand", "r_hand")
    ]
    return 1 - eased(frames_from(ahead[0] | ahead[1]) / 20)


def _likeness(robot: Robot, human: HumanMotion, hips: Floats, upright: Floats) -> list[Wish]:
    """Ask for the person's trunk and limb directions. The trunk gives way while they lean."""
    ones, (_, left, up) = np.ones(len(human)), np.eye(3)
    pelvis, chest = trunk_frames(human, "hip"), trunk_frames(human, "shoulder")
    return [
        Aim(_BASE, up, pelvis[..., 2], 1.5 + 1.5 * upright),
        Aim(_BASE, left, pelvis[..., 1], 3.5 - 1.5 * upright),
        Aim(_WAIST, left, chest[..., 1], 1.5 * ones),
        Reach(_BASE, hips_in_base(robot), hips, np.outer(0.4 + 0.6 * upright, [4.0, 4.0, 8.0])),
        *(
            Aim(bone.link, unit(bone.tip), bone.direction(human), _BONE_WEIGHTS[name[2:]] * ones)
            for name, bone in bones(robot).items()
        ),
    ]
