"""Turns a person's motion and contacts into the terms that the solver is to meet."""

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.measures.surfaces import LIMB_SITES, Hold, find_holds
from mocap2e1.retarget.balance import centre_of_mass
from mocap2e1.retarget.feet import FootPlan, plan_foot
from mocap2e1.retarget.joint_terms import Ease, Limits
from mocap2e1.retarget.seed import seed_poses, trunk_frames
from mocap2e1.retarget.terms import Aim, Balance, Clear, Reach, Rest, Term, batch
from mocap2e1.retarget.vectors import UP, across, blurred, bridged, eased, frames_from, unit
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.robot.description import Shape
from mocap2e1.robot.kinematics import link_states, standing_pose
from mocap2e1.robot.names import FEET, HANDS, KNEES, link_ids
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import Bools, Floats

_X, _Y, _Z = np.eye(3)
_BONE_WEIGHTS = {"thigh": 0.7, "shin": 0.7, "upper_arm": 1.0, "forearm": 1.0}


def plan(
    robot: Robot, human: HumanMotion, contacts: Contacts, terrain: Terrain
) -> tuple[Floats, list[Term]]:
    """Return rough (T, 30) poses and the terms. Everything is in the robot's metres."""
    count = len(human)
    holds = find_holds(human, contacts, terrain)
    by_limb = {limb: [hold for hold in holds if hold.limb == limb] for limb in LIMB_SITES}
    held = {limb: _flags(count, by_limb[limb]) for limb in LIMB_SITES}
    feet = [
        plan_foot(
            side, robot.links[link].hull[0], human, contacts, by_limb[f"{side}_foot"], terrain
        )
        for side, link in zip("lr", link_ids(*FEET), strict=True)
    ]
    leaning = np.any([held[limb] for limb in held if "foot" not in limb], axis=0)
    standing = standing_pose(robot)
    hips_in_base = (
        link_states(robot, standing[None])
        .pos[0, link_ids("l_leg_hip_pitch_link", "r_leg_hip_pitch_link")]
        .mean(axis=0)
        - standing[:3]
    )
    hips = human.joint("pelvis").copy()
    rise = np.mean(
        [
            foot.ankle[:, 2] - human.joint(f"{s}_ankle")[:, 2]
            for s, foot in zip("lr", feet, strict=True)
        ],
        axis=0,
    )
    hips[:, 2] += blurred(bridged(rise[:, None], feet[0].stance | feet[1].stance), 10.0)[:, 0]
    ones = np.ones(count)
    free = eased(frames_from(leaning) / 25)
    pelvis, chest = trunk_frames(human, "hip"), trunk_frames(human, "shoulder")
    terms: list[Term] = [
        _w(Aim, 0, _Z, pelvis[..., 2], (1.5 + 1.5 * free)),
        _w(Aim, 0, _Y, pelvis[..., 1], 1.5 * ones),
        _w(Aim, LINK_NAMES.index("waist_yaw_link"), _Y, chest[..., 1], 1.5 * ones),
        _w(Reach, 0, hips_in_base, hips, np.outer(ones, [4.0, 4.0, 8.0])),
        Balance(
            centre_of_mass(human, feet, ~leaning & (feet[0].stance | feet[1].stance)), 8 + 17 * free
        ),
        *(
            _w(Aim, b.link, unit(b.tip), b.direction(human), _BONE_WEIGHTS[name[2:]] * ones)
            for name, b in bones(robot).items()
        ),
        Ease(robot.default_angles),
        Limits(robot.ranges, robot.velocity),
    ]
    airborne = ~np.any(list(held.values()), axis=0)
    clearance, depth = (
        np.full((count, len(LINK_NAMES)), 0.001),
        np.full((count, len(LINK_NAMES)), 0.014),
    )
    for foot, link in zip(feet, link_ids(*FEET), strict=True):
        terms += _foot_terms(link, foot)
        away = frames_from(foot.stance)
        clearance[:, link] = np.interp(away, [0, 1, 2, 4], [-0.002, -0.001, 0.003, 0.005])
        depth[:, link] = np.interp(away, [0, 2, 6], [0.002, 0.003, 0.012])
    for side, knee, hand in zip("lr", link_ids(*KNEES), link_ids(*HANDS), strict=True):
        for limb, link, joint in (
            (f"{side}_knee", knee, f"{side}_knee"),
            (f"{side}_hand", hand, f"{side}_hand"),
            ("seat", knee - 1, f"{side}_hip"),
        ):
            if by_limb[limb]:
                shape = robot.links[link].hull[0 if limb == "seat" else -1]
                terms += _lean_terms(
                    link, shape, human.joint(joint), by_limb[limb], 0.2 if limb == "seat" else 1.0
                )
                near = 1 - eased(frames_from(held[limb]) / 10)
                for part in (link, link - 1):
                    clearance[:, part] = np.minimum(clearance[:, part], 0.001 - 0.003 * near)
                    depth[:, part] = np.minimum(depth[:, part], 0.014 - 0.009 * near)
    clearance[airborne] = 0.0095
    collider = Collider(robot, _rooted(terrain), reach=0.03, own_reach=0.025)
    own = np.full((len(LINK_NAMES),) * 2, 0.015)
    gaps = collider.gaps(standing[None])
    gaps = gaps.where(gaps.other != TERRAIN)
    np.minimum.at(own, (gaps.link, gaps.other), 0.8 * gaps.distance)
    terms.append(Clear(collider, clearance, depth, own))
    terms = [t for t in terms if not isinstance(t, tuple)] + [
        batch(k, *(t[1:] for t in terms if isinstance(t, tuple) and t[0] is k))
        for k in (Aim, Reach, Rest)
    ]
    return seed_poses(robot, human, hips, hips_in_base), terms


def _flags(count: int, holds: list[Hold]) -> Bools:
    flags = np.zeros(count, bool)
    for hold in holds:
        flags[hold.frames] = True
    return flags


def _foot_terms(link: int, foot: FootPlan) -> list[Term]:
    planted = np.exp(-((frames_from(foot.stance) / 4) ** 2))
    flat = planted**4 * np.exp(-((foot.pitch / 0.05) ** 2))
    stays = foot.stance | np.append(foot.stance[1:], False)
    return [
        _w(Aim, link, _X, foot.rotation[..., 0], 0.7 + 0.8 * planted),
        _w(Aim, link, _Z, foot.rotation[..., 2], 0.3 + 1.5 * planted + 10 * flat),
        _w(Reach, link, np.zeros(3), foot.ankle, np.tile([12.0, 12.0, 14.0], (len(flat), 1))),
        _w(
            Rest,
            link,
            foot.pivot,
            np.zeros(3),
            foot.plane,
            200.0 * foot.stance,
            300.0 * stays,
            (5 + 15.0 * flat) * stays,
        ),
    ]


def _lean_terms(
    link: int, shape: Shape, path: Floats, holds: list[Hold], strength: float
) -> list[Term]:
    count = len(path)
    held, plane, target = _flags(count, holds), np.tile([0.0, 0, 1, 0], (count, 1)), path.copy()
    point, half_size, radius = np.array(shape.position), np.zeros(3), shape.size[0]
    if shape.kind == "box":
        half_size, radius = np.array(shape.size), 0.0
    for hold in holds:
        normal = hold.plane[:3]
        plane[hold.frames] = hold.plane - [0, 0, 0, radius + 0.002]
        spot = path[hold.frames] - (path[hold.frames] @ normal + hold.plane[3])[:, None] * normal
        overhang = np.maximum(spot @ hold.rim[:, :3].T + hold.rim[:, 3] + 0.04, 0)
        target[hold.frames] = (
            spot - np.minimum(overhang, 0.12) @ across(hold.rim[:, :3], normal) + 0.04 * normal
        )
    target = path + bridged(target - path, held)
    near = np.clip(1 - frames_from(held) / 15, 0, 1) ** 2
    stays = held & np.append(held[1:], False)
    tip = point - half_size * UP * 0.6
    return [
        _w(Reach, link, tip, target, np.outer(near * strength, [7.0, 7.0, 10.0])),
        _w(
            Rest,
            link,
            np.tile(point, (count, 1)),
            half_size,
            plane,
            60.0 * strength * held,
            60.0 * stays * (strength == 1),
            np.zeros(count),
        ),
    ]


def _rooted(terrain: Terrain) -> Terrain:
    """Sink the undersides of standing solids, so that no shape is pushed out through the floor."""
    return Terrain(
        tuple(Solid(s.vertices - np.outer(s.vertices[:, 2] < 1e-3, UP)) for s in terrain.solids)
    )


def _w(*a):
    return a
