"""Keeps the robot's shapes out of the terrain and out of each other."""

import numpy as np

from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.measures.surfaces import LIMB_LINKS
from mocap2e1.retarget.equations import Equations, pushing
from mocap2e1.retarget.penalties import cushion
from mocap2e1.retarget.vectors import UP, eased, frames_from, unit
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import Bools, Floats

_FREE = 0.001, 0.014
"""The least distance of a link from the terrain, and how much further out its cushion starts."""

_LEANING = -0.002, 0.005
_IN_FLIGHT = 0.0095  # with its cushion, this keeps the whole body beyond what counts as support
_FOOT_LEAST = [0, 1, 2, 4], [-0.002, 0.0025, 0.004, 0.005]  # by frames from the nearest stance
_FOOT_DEPTH = [0, 2, 6], [0.002, 0.003, 0.012]
_FOOT_BESIDE = 0.004, 0.008  # from a wall, along which a foot would otherwise scrape
_OWN_DEPTH = 0.015

_SIDES = np.array([{"l_": 1, "r_": -1}.get(name[:2], 0) for name in LINK_NAMES])

_TERRAIN_FORCE, _OWN_FORCE = 60.0, 25.0
_TOLERANCE, _OWN_TOLERANCE = 0.0005, 0.004  # m short of the least distance


class Clear:
    """The term. `held` gives the (T,) frames in which each limb, and the "seat", rests."""

    def __init__(self, robot: Robot, terrain: Terrain, held: dict[str, Bools]) -> None:
        self._collider = Collider(robot, _rooted(terrain), reach=0.03, own_reach=0.022)
        self._least, self._depth = _cushions(held)
        self._feet = np.isin(range(len(LINK_NAMES)), [LIMB_LINKS["l_foot"], LIMB_LINKS["r_foot"]])
        self._own_depth = np.full((len(LINK_NAMES),) * 2, _OWN_DEPTH)
        gaps = self._collider.gaps(standing_pose(robot)[None])
        gaps = gaps.where(gaps.other != TERRAIN)  # neighbours that are close by design
        np.minimum.at(self._own_depth, (gaps.link, gaps.other), 0.8 * gaps.distance)

    def add_to(self, equations: Equations, firmness: float) -> None:
        gaps = self._collider.gaps(equations.qpos)
        outer, where = gaps.other == TERRAIN, (equations.frames[gaps.frame], gaps.link)
        least = outer * self._least[where]
        depth = np.where(outer, self._depth[where], self._own_depth[gaps.link, gaps.other])
        beside = outer & self._feet[gaps.link] & (gaps.normal[:, 2] < 0.3)
        least[beside], depth[beside] = _FOOT_BESIDE
        spare = gaps.distance - least
        equations.unmet[gaps.frame[spare < -np.where(outer, _TOLERANCE, _OWN_TOLERANCE)]] = True
        force = firmness * np.where(outer, _TERRAIN_FORCE, _OWN_FORCE)
        weight, error = cushion(spare, depth, force)
        # Limbs that overlap part towards their own sides, or they would pass through each other.
        left = equations.kinematics.rotation(np.array([0]))[gaps.frame, 0, :, 1]
        aside = (
            np.sign(_SIDES[gaps.link] - _SIDES[gaps.other]) * eased(0.5 - spare / depth) * ~outer
        )
        pushes = weight[:, None] * unit(gaps.normal + 0.9 * aside[:, None] * left)
        wrenches = pushing(gaps.point, pushes)
        equations.add_gaps(gaps.frame, gaps.link, wrenches, weight * error, gaps.other)


def _cushions(held: dict[str, Bools]) -> tuple[Floats, Floats]:
    """Return each link's (T, 25) least distance from the terrain, and its cushion's depth."""
    least, depth = (np.full((len(held["seat"]), len(LINK_NAMES)), value) for value in _FREE)
    for limb, flags in held.items():
        away = frames_from(flags)
        if limb.endswith("foot"):
            link = LIMB_LINKS[limb]
            least[:, link], depth[:, link] = (
                np.interp(away, *_FOOT_LEAST),
                np.interp(away, *_FOOT_DEPTH),
            )
            continue
        ends = (
            [LIMB_LINKS[f"{side}_knee"] - 1 for side in "lr"]
            if limb == "seat"
            else [LIMB_LINKS[limb]]
        )
        links, share = [*ends, *(link - 1 for link in ends)], eased(away / 10)[:, None]
        for table, leaning, free in zip((least, depth), _LEANING, _FREE, strict=True):
            table[:, links] = np.minimum(table[:, links], leaning + share * (free - leaning))
    least[~np.any(list(held.values()), axis=0)] = _IN_FLIGHT
    return least, depth


def _rooted(terrain: Terrain) -> Terrain:
    """Sink the undersides of standing solids, so that no shape is pushed out through the floor."""
    solids = []
    for solid in terrain.solids:
        corners, low = solid.vertices, solid.vertices[:, 2] < 1e-3
        if solid.box and low.any():  # it stays a box, for MuJoCo collides meshes differently
            up = solid.box.axes[:, 2]
            solids.append(Solid(corners - np.outer((corners - solid.box.center) @ up < 0, up)))
        else:
            solids.append(Solid(np.vstack([corners, corners[low] - UP])))
    return Terrain(tuple(solids))
