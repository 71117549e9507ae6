"""Which face of the terrain each of a person's contacts rests on."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.robot.names import FEET, HANDS, KNEES, link_ids
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import Bools, Floats

LIMB_SITES = {
    "l_foot": ("l_heel", "l_toe"),
    "r_foot": ("r_heel", "r_toe"),
    "l_knee": ("l_knee",),
    "r_knee": ("r_knee",),
    "l_hand": ("l_hand",),
    "r_hand": ("r_hand",),
    "seat": ("seat",),
}

LIMB_LINKS = dict(
    zip(
        ("l_foot", "r_foot", "l_knee", "r_knee", "l_hand", "r_hand"),
        link_ids(*FEET, *KNEES, *HANDS),
        strict=True,
    )
)

_JOINT_HEIGHTS = {"heel": 0.06, "toe": 0.02, "knee": 0.06, "hand": 0.02, "seat": 0.09}
"""How far each site's joint usually lies from its surface, in the robot's metres."""

_FARTHEST = 0.2
"""A contact that misses every face by more than this is with something that the terrain lacks."""

_STEEPEST = 0.5
"""The least upward part of the normal of a face that bears anything but a hand."""


@dataclass(frozen=True, eq=False)
class Hold:
    """One of `LIMB_SITES` resting on one face, without a break."""

    limb: str
    frames: slice
    plane: Floats  # (4,): normal and offset, as in `Solid.planes`
    rim: Floats  # (P, 4): planes square to the face, facing out from its edges; none for the floor

    def under(self, points: Floats) -> Floats:
        """Return the nearest places in the face's plane to (..., 3) points."""
        return points - (points @ self.plane[:3] + self.plane[3])[..., None] * self.plane[:3]

    def beyond(self, points: Floats) -> Floats:
        """Return how far (..., 3) points lie outside each edge: (..., P), negative within."""
        return points @ self.rim[:, :3].T + self.rim[:, 3]


def frames_held(count: int, holds: list[Hold]) -> Bools:
    """Return (count,) flags of the frames that any of the holds covers."""
    flags = np.zeros(count, bool)
    for hold in holds:
        flags[hold.frames] = True
    return flags


def solids_near(terrain: Terrain, point: Floats, reach: float) -> list[Solid]:
    """Return the solids whose bounding boxes come within `reach` of a point."""
    if not terrain.solids:
        return []
    low, high = terrain.packed.bounds.transpose(1, 0, 2)
    near = np.maximum(low - point, point - high).max(axis=1) < reach
    return [terrain.solids[index] for index in np.flatnonzero(near)]


def touching(contacts: Contacts, limb: str) -> Bools:
    """Return the (T,) frames in which any site of a limb rests on something."""
    return np.any([contacts.site(site) for site in LIMB_SITES[limb]], axis=0)


def runs(flags: Bools) -> list[slice]:
    """Return the unbroken runs of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [slice(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]


def find_holds(human: HumanMotion, contacts: Contacts, terrain: Terrain) -> list[Hold]:
    """Match each contact with a face. The person and the terrain are in the robot's metres."""
    holds = []
    for limb, sites in LIMB_SITES.items():
        for frames in runs(touching(contacts, limb)):
            used = [site for site in sites if contacts.site(site)[frames].any()]
            joints = [
                human.joint(SITES[site])[frames][contacts.site(site)[frames]] for site in used
            ]
            face = _best_face(
                terrain,
                points=np.array([path.mean(axis=0) for path in joints]),
                heights=np.array([_JOINT_HEIGHTS[site.split("_")[-1]] for site in used]),
                steepest=-_STEEPEST if limb.endswith("hand") else _STEEPEST,
            )
            if face:
                holds.append(Hold(limb, frames, *face))
    return holds


def _best_face(
    terrain: Terrain, points: Floats, heights: Floats, steepest: float
) -> tuple[Floats, Floats] | None:
    """Return the plane and rim of the open face that lies closest to `heights` under `points`."""
    faces: list[tuple[Floats, Floats]] = [(np.array([0.0, 0.0, 1.0, 0.0]), np.empty((0, 4)))]
    for solid in solids_near(terrain, points[0], 0.4):
        faces += [(plane, solid.planes) for plane in solid.planes if plane[2] > steepest]
    best, least = None, _FARTHEST
    for plane, sides in faces:
        above = points @ plane[:3] + plane[3]
        under = points - above[:, None] * plane[:3]
        beside = np.max(under @ sides[:, :3].T + sides[:, 3], axis=1, initial=0)
        misses = np.hypot(above - heights, beside)
        if misses.min() < least:
            buried = np.maximum(-terrain.signed_distance(under + 0.005 * plane[:3]), 0)
            miss = (np.mean(misses + 3 * buried) + misses.min()) / 2  # a heel may overhang
            if miss < least:
                best, least = (plane, sides), miss
    return best and (best[0], _rim(*best))


def _rim(plane: Floats, sides: Floats) -> Floats:
    """Return where a solid's sides cut the plane of one of them, as planes square to it."""
    rim = sides - np.outer(sides[:, :3] @ plane[:3], plane)
    sines = np.linalg.norm(rim[:, :3], axis=1)
    return rim[sines > 0.01] / sines[sines > 0.01, None]
