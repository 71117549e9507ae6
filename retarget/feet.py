"""Where each foot should be: rolling without slip in stance, and clear of the ground in swing."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.surfaces import Hold
from mocap2e1.retarget.vectors import (
    UP,
    across,
    blurred,
    bridged,
    cross,
    dot,
    eased,
    frames_from,
    unit,
)
from mocap2e1.robot.description import Shape
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats

_USUAL_DROOP = 0.4  # rad by which the line from ankle to toe points down in a flat foot
_FLAT_ENOUGH = 0.1  # rad of a person's pitch that do not count in stance
_FASTEST_ROLL = 0.1  # rad per frame, from or to a flat foot
_HALF_TRACK = 0.075  # m that a foot should keep from the middle between the two
_SWING_HEIGHT, _SWING_RISE = 0.025, 0.008  # m, and m per frame


@dataclass(frozen=True, eq=False)
class FootPlan:
    stance: Bools  # (T,)
    plane: Floats  # (T, 4): what the foot stands on; in swing, a blend of the last and the next
    pitch: Floats  # (T,): against that plane, positive with the heel up
    rotation: Floats  # (T, 3, 3)
    ankle: Floats  # (T, 3)
    pivot: Floats  # (T, 3): the middle of the sole's lowest edge, in the foot's frame


def plan_foot(
    side: str,
    sole: Shape,
    human: HumanMotion,
    contacts: Contacts,
    holds: list[Hold],
    terrain: Terrain,
) -> FootPlan:
    """Plan the foot on side "l" or "r" from the person's, given that foot's holds."""
    stance, plane = np.zeros(len(human), bool), np.tile([0.0, 0.0, 1.0, 0.0], (len(human), 1))
    for hold in holds:
        stance[hold.frames], plane[hold.frames] = True, hold.plane
    plane = bridged(plane, stance) if holds else plane
    normal = unit(plane[:, :3])
    flat = stance & contacts.site(f"{side}_heel") & contacts.site(f"{side}_toe")
    left, pitch = _attitude(side, human, normal, stance, flat)
    level_left = unit(across(left, normal))
    level_forward = cross(level_left, normal)
    forward = level_forward * np.cos(pitch)[:, None] - normal * np.sin(pitch)[:, None]
    swing = eased(frames_from(stance) / 10)[:, None]
    left = unit(across(level_left + 0.7 * swing * (left - level_left), forward))
    rotation = np.stack([forward, left, cross(forward, left)], axis=-1)

    heel, toe = (np.add(sole.position, np.multiply(sole.size, [end, 0, -1])) for end in (-1, 1))
    pivot = np.where(pitch[:, None] < 0, heel, toe)
    path = human.joint(f"{side}_ankle") + _widening(side, human)
    ankle = path.copy()
    for hold in holds:
        ankle[hold.frames] = _rolled(
            path[hold.frames], rotation[hold.frames], pivot[hold.frames], hold, (heel + toe) / 2
        )
    ankle = path + bridged(ankle - path, stance)
    ankle[:, 2] += _lift(ankle[:, None] + np.stack([heel, toe]) @ rotation.mT, stance, terrain)
    return FootPlan(stance, plane, pitch, rotation, ankle, pivot)


def _attitude(
    side: str, human: HumanMotion, normal: Floats, stance: Bools, flat: Bools
) -> tuple[Floats, Floats]:
    """Return the foot's (T, 3) leftward axis and its (T,) pitch against the surface."""
    hip, knee, ankle, toe = (human.joint(f"{side}_{j}") for j in ("hip", "knee", "ankle", "toe"))
    foot, shin, thigh = unit(toe - ankle), unit(knee - ankle), unit(hip - knee)
    left = cross(shin, foot) + 0.3 * cross(thigh, shin)
    upright = np.clip(2 * dot(shin, normal), 0, 1)[:, None]
    left = unit(
        blurred(
            left
            + 2
            * upright
            * cross(normal, foot)
            * np.maximum(dot(cross(normal, foot), unit(left)), 0)[:, None],
            1.0,
        )
    )
    pitch = np.arctan2(-dot(foot, normal), dot(foot, cross(unit(across(left, normal)), normal)))
    pitch -= np.clip(np.median(pitch[flat]), -0.1, 0.9) if flat.any() else _USUAL_DROOP
    pitch = (pitch + np.pi / 2) % (2 * np.pi) - np.pi / 2
    slack = _FLAT_ENOUGH * (1 - eased(frames_from(stance) / 10)) + 1e-9
    settled = flat & (frames_from(~flat) > 2)
    pitch = blurred(pitch - np.clip(pitch, -slack, slack), 1.5)
    return left, pitch * eased(frames_from(settled) / 8)


def _widening(side: str, human: HumanMotion) -> Floats:
    """Return the (T, 3) shift that gives a narrow gait room for the E1's wide hips."""
    left = unit(across(human.joint("l_hip") - human.joint("r_hip"), UP))
    half_track = dot(human.joint("l_ankle") - human.joint("r_ankle"), left) / 2
    shift = blurred(np.clip(_HALF_TRACK - half_track, 0, 0.03)[:, None] * left, 8.0)
    return shift if side == "l" else -shift


def _rolled(path: Floats, rotation: Floats, pivot: Floats, hold: Hold, middle: Floats) -> Floats:
    """Return the ankle's path through one stance, rolled over its pivot and closest to `path`."""
    normal = hold.plane[:3]
    moves = dot(rotation[:-1] - rotation[1:], pivot[:-1, None])
    ankle = np.cumsum(np.vstack([np.zeros(3), moves]), axis=0)
    ankle += np.mean(path - ankle, axis=0)
    edge = ankle + dot(rotation, pivot[:, None])
    ankle -= (edge @ normal + hold.plane[3])[:, None] * normal
    under = np.mean(ankle + rotation @ middle, axis=0)
    under -= (under @ normal + hold.plane[3]) * normal
    overhang = np.clip(hold.rim[:, :3] @ under + hold.rim[:, 3] + 0.02, 0, 0.08)
    return ankle - overhang @ across(hold.rim[:, :3], normal)


def _lift(ends: Floats, stance: Bools, terrain: Terrain) -> Floats:
    """Return how far to raise a swinging foot, from the (T, 2, 3) paths of its heel and toe."""
    away = frames_from(stance)
    ground = terrain.height(ends[..., :2])
    ground = np.where(ground < ends[..., 2] + 0.08, ground, 0)  # any higher is a wall or a roof
    short = _SWING_HEIGHT * eased(away / 7) + (ground - ends[..., 2]).max(axis=1)
    short = np.maximum(short, 0) * ~stance
    return 1.2 * blurred(short, 2.0) * eased(away / 4)
