"""Where each foot should be: rolling without slip in stance, and clear of the ground in swing."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.footing import sole_corners
from mocap2e1.measures.surfaces import LIMB_LINKS, Hold, frames_held, solids_near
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
from mocap2e1.retarget.wishes import Aim, Reach, Rest, Stay, Wish
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats

_USUAL_DROOP = 0.4  # rad by which the line from ankle to toe points down in a flat foot
_FLAT_ENOUGH = 0.1  # rad of a person's pitch that do not count in stance
_FASTEST_TWIST = 0.005, 0.03  # rad in one frame of stance: on the whole sole, and on an edge
_ANKLE_WEIGHTS = np.array([12.0, 12.0, 14.0])
_HALF_TRACK = 0.075  # m that a foot should keep from the middle between the two
_SWING_HEIGHT = 0.025  # m
_INSIDE_RIM, _OFF_WALLS = 0.035, 0.016  # m, for the middle of a sole, and for its corners
_LONGEST_MOVE = 0.1  # m by which a footprint moves to get there


@dataclass(frozen=True, eq=False)
class FootPlan:
    side: str
    holds: list[Hold]
    sole: Floats  # (4, 3): its corners in the foot's frame, the heel's two first
    stance: Bools  # (T,)
    hurdling: Floats  # (T,): near 1 where it swings low over an obstacle, and must not sag
    plane: Floats  # (T, 4): what the foot stands on; in swing, a blend of the last and the next
    pitch: Floats  # (T,): against that plane, positive with the heel up
    rotation: Floats  # (T, 3, 3)
    ankle: Floats  # (T, 3)


def plan_foot(
    robot: Robot,
    side: str,
    human: HumanMotion,
    contacts: Contacts,
    terrain: Terrain,
    holds: list[Hold],
) -> FootPlan:
    """Plan the foot on side "l" or "r" from the person's."""
    holds = [hold for hold in holds if hold.limb == f"{side}_foot"]
    stance, plane = frames_held(len(human), holds), np.tile([*UP, 0], (len(human), 1))
    for hold in holds:
        plane[hold.frames] = hold.plane
    plane = bridged(plane, stance) if holds else plane
    normal = unit(plane[:, :3])
    heel_down, toe_down = (stance & contacts.site(f"{side}_{part}") for part in ("heel", "toe"))
    left, pitch = _attitude(side, human, normal, heel_down, toe_down)
    left = _steadied(left, pitch, normal, holds, stance)
    level_left = unit(across(left, normal))
    forward = cross(level_left, normal) * np.cos(pitch)[:, None] - normal * np.sin(pitch)[:, None]
    swing = eased(frames_from(stance) / 10)[:, None]
    left = unit(across(level_left + 0.7 * swing * (left - level_left), forward))
    rotation = np.stack([forward, left, cross(forward, left)], axis=-1)

    sole = sole_corners(robot, LIMB_LINKS[f"{side}_foot"])
    pivot = sole.mean(axis=0) + np.outer(np.tanh(pitch / 0.02), (sole[2] - sole[0]) / 2)
    corners, path = sole @ rotation.mT, human.joint(f"{side}_ankle") + _widening(side, human)
    ankle = path.copy()
    for hold in holds:
        frames = hold.frames
        ankle[frames] = _rolled(path[frames], rotation[frames], pivot[frames], hold)
        ankle[frames] += _to_free_ground(ankle[frames, None] + corners[frames], hold, terrain)
    ankle = path + bridged(ankle - path, stance)
    lift, hurdling = _lift(ankle[:, None] + corners, stance, terrain)
    ankle[:, 2] += lift
    return FootPlan(side, holds, sole, stance, hurdling, plane, pitch, rotation, ankle)


def foot_wishes(foot: FootPlan) -> list[Wish]:
    link, (forward, _, up) = LIMB_LINKS[f"{foot.side}_foot"], np.eye(3)
    planted = np.exp(-((frames_from(foot.stance) / 4) ** 2))
    flat = planted**4 * np.exp(-((foot.pitch / 0.05) ** 2))
    stays, middle = foot.stance & np.append(foot.stance[1:], False), foot.sole.mean(axis=0)
    offset = foot.rotation @ middle  # which may whirl in a high kick, where pitch has no meaning
    path = foot.ankle + offset + (1 - planted[:, None]) * (blurred(offset, 4.0) - offset)
    return [
        Aim(link, forward, foot.rotation[..., 0], 0.7 + 0.8 * planted),
        Aim(link, up, foot.rotation[..., 2], 0.3 + 1.5 * planted + 10 * flat),
        Reach(link, np.zeros(3), foot.ankle, np.outer(25 * foot.hurdling, up) + _ANKLE_WEIGHTS),
        Rest(
            link,
            middle,
            np.ptp(foot.sole, axis=0) / 2,
            firm=True,
            plane=foot.plane,
            weight=200.0 * foot.stance,
            travel=np.diff(path, axis=0, append=path[-1:]) * ~foot.stance[:, None],
            grip=np.where(stays, 1500.0, 40.0 + 40.0 * planted),
            twist=(15 + 50.0 * flat) * stays,
        ),
        *(Stay(link, middle, hold.frames, hold.rim, 15.0) for hold in foot.holds if hold.rim.size),
    ]


def _steadied(
    left: Floats, pitch: Floats, normal: Floats, holds: list[Hold], stance: Bools
) -> Floats:
    """Turn a foot's (T, 3) leftward axis so that it hardly twists in stance, and more in swing."""
    level = unit(across(left, normal))
    turns = np.arcsin(np.clip(dot(cross(level[:-1], level[1:]), normal[1:]), -1, 1))
    most = np.interp(np.abs(pitch[1:]), [0.03, 0.1], _FASTEST_TWIST)
    surplus = np.cumsum([0.0, *(turns - np.clip(turns, -most, most))])
    for hold in holds:
        surplus[hold.frames] -= surplus[hold.frames].mean()
    angle = -bridged(surplus[:, None], stance)
    return left + np.sin(angle) * cross(normal, left) - (1 - np.cos(angle)) * across(left, normal)


def _attitude(
    side: str, human: HumanMotion, normal: Floats, heel_down: Bools, toe_down: Bools
) -> tuple[Floats, Floats]:
    """Return the foot's (T, 3) leftward axis and its (T,) pitch against the surface."""
    stance, flat = heel_down | toe_down, heel_down & toe_down
    hip, knee, ankle, toe = (human.joint(f"{side}_{j}") for j in ("hip", "knee", "ankle", "toe"))
    foot, shin, thigh = unit(toe - ankle), unit(knee - ankle), unit(hip - knee)
    # The leg's hinges tell left from right in any pose. An upright foot's heading is more exact.
    hinge, heading = cross(shin, foot) + 0.3 * cross(thigh, shin), cross(normal, foot)
    trust = 2 * np.clip(2 * dot(shin, normal), 0, 1) * np.maximum(dot(heading, unit(hinge)), 0)
    left = unit(blurred(hinge + trust[:, None] * heading, 1.0))
    pitch = np.arctan2(-dot(foot, normal), dot(foot, cross(unit(across(left, normal)), normal)))
    pitch -= np.clip(np.median(pitch[flat]), -0.1, 0.9) if flat.any() else _USUAL_DROOP
    pitch[toe_down & ~heel_down] = pitch[toe_down & ~heel_down].clip(0)  # a heel over an edge
    slack = _FLAT_ENOUGH * (1 - eased(frames_from(stance) / 10)) + 1e-9
    settled = flat & (frames_from(~flat) > 2)
    pitch = np.angle(blurred(np.exp(1j * (pitch - np.clip(pitch, -slack, slack))), 1.5))
    return left, pitch * eased(frames_from(settled) / np.where(pitch < 0, 5, 8))


def _widening(side: str, human: HumanMotion) -> Floats:
    """Return the (T, 3) shift that gives a narrow gait room for the E1's wide hips."""
    left = unit(across(human.joint("l_hip") - human.joint("r_hip"), UP))
    half_track = dot(human.joint("l_ankle") - human.joint("r_ankle"), left) / 2
    shift = blurred(np.clip(_HALF_TRACK - half_track, 0, 0.03)[:, None] * left, 8.0)
    return shift if side == "l" else -shift


def _rolled(path: Floats, rotation: Floats, pivot: Floats, hold: Hold) -> Floats:
    """Return the ankle's path through one stance, rolled over its pivot and closest to `path`."""
    moves = dot(rotation[:-1] - rotation[1:], pivot[:-1, None])
    ankle = np.cumsum(np.vstack([np.zeros(3), moves]), axis=0)
    ankle += np.mean(path - ankle, axis=0)
    edge = ankle + dot(rotation, pivot[:, None])
    return ankle + hold.under(edge) - edge


def _to_free_ground(corners: Floats, hold: Hold, terrain: Terrain) -> Floats:
    """Return the (3,) shift that puts a stance's (N, 4, 3) soles on their face, off any wall.

    The E1's foot is longer than the scaled person's, so their footprint may not fit it.
    """
    normal, middle = hold.plane[:3], corners.mean(axis=(0, 1))
    shift = -np.clip(hold.beyond(middle) + _INSIDE_RIM, 0, _LONGEST_MOVE) @ hold.rim[:, :3]
    points = corners.reshape(-1, 3) + 0.005 * normal
    for solid in solids_near(terrain, middle, 0.3):
        gaps = ((points + shift) @ solid.planes[:, :3].T + solid.planes[:, 3]).min(axis=0)
        walls = np.abs(solid.planes[:, :3] @ normal) < 0.7
        if walls.any() and gaps[~walls].max(initial=-1) < 0:
            wall = np.where(walls, gaps, -np.inf).argmax()
            away = unit(across(solid.planes[wall, :3], normal))
            shift = shift + np.clip(_OFF_WALLS - gaps[wall], 0, _LONGEST_MOVE) * away
    return shift


def _lift(corners: Floats, stance: Bools, terrain: Terrain) -> tuple[Floats, Floats]:
    """Return how far to raise a swinging foot, and `FootPlan.hurdling`, from its sole's corners."""
    away = frames_from(stance)
    ground = terrain.height(corners[..., :2])
    ground = np.where(ground < corners[..., 2] + 0.08, ground, 0)  # any higher is a wall or a roof
    clear = (corners[..., 2] - ground).min(axis=1)
    short = np.maximum(_SWING_HEIGHT * eased(away / 7) - clear, 0) * ~stance
    hurdling = (ground.max(axis=1) > 0) & (clear < 0.2) & ~stance
    return 1.2 * blurred(short, 2.0) * eased(away / 4), np.exp(-((frames_from(hurdling) / 4) ** 2))
