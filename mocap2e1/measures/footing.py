"""How a robot stands on its terrain: skating, kept contacts, flat soles and balance."""

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.measures.collisions import Gaps, Poses
from mocap2e1.measures.surfaces import Hold, touching
from mocap2e1.robot import Robot
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Floats

TOUCHING = 0.003  # m from a surface, within which a foot can skate
SUPPORTING = 0.01  # m, within which a shape counts as support
KEPT = 0.02  # m, within which a limb keeps the person's contact
SKATING_SPEED = 0.1  # m/s

_STILL = 0.1  # m/s, below which the centre of mass must be over the support
_SETTLING = 5  # frames for which it must be that slow, or a foot must have been flat, on each side
_COMPASS = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 32, endpoint=False)])


def skating(gaps: Gaps, poses: Poses, foot: int, step: float = DT) -> tuple[Bools, Bools]:
    """Return the (T,) frames in which a foot touches until the next, and those in which it skates.

    Args:
        gaps: To the terrain.
        poses: Of the same frames.
        foot: The link.
        step: Seconds between frames.
    """
    count, origin, rotation = len(poses.origin), poses.origin[:, foot], poses.rotation[:, foot]
    gaps = gaps.where((gaps.link == foot) & (gaps.distance <= TOUCHING))
    down = np.isin(np.arange(count + 1), gaps.frame)
    down = down[:-1] & down[1:]
    gaps = gaps.where(down[gaps.frame])
    local = np.einsum("nji,nj->ni", rotation[gaps.frame], gaps.point - origin[gaps.frame])
    after = origin[gaps.frame + 1] + np.einsum("nij,nj->ni", rotation[gaps.frame + 1], local)
    slowest = np.full(count, np.inf)
    slips = np.linalg.norm(np.cross(after - gaps.point, gaps.normal), axis=1)
    np.minimum.at(slowest, gaps.frame, slips / step)
    return down, down & (slowest > SKATING_SPEED)


def contacts_kept(
    gaps: Gaps, contacts: Contacts, holds: list[Hold], links: dict[str, int]
) -> tuple[Bools, Bools]:
    """Return where each limb of `links` should rest on a face, and where it does: both (T, L).

    `gaps` are those to the terrain within `KEPT`.
    """
    wanted = np.column_stack([touching(contacts, limb) for limb in links])
    kept, on_terrain = np.zeros_like(wanted), gaps.point - gaps.normal * gaps.distance[:, None]
    for hold in holds:
        if hold.limb in links:
            rows = slice(*np.searchsorted(gaps.frame, [hold.frames.start, hold.frames.stop]))
            on_face = np.abs(on_terrain[rows] @ hold.plane[:3] + hold.plane[3]) < TOUCHING
            frames = gaps.frame[rows][on_face & (gaps.link[rows] == links[hold.limb])]
            kept[frames, list(links).index(hold.limb)] = True
    return wanted, kept


def sole_tilts(
    poses: Poses, contacts: Contacts, holds: list[Hold], links: dict[str, int]
) -> Floats:
    """Return the angles between soles and their faces, wherever the person's foot lay flat."""
    flat = {
        f"{side}_foot": _settled(contacts.site(f"{side}_heel") & contacts.site(f"{side}_toe"))
        for side in "lr"
    }
    cosines = [
        poses.rotation[hold.frames, links[hold.limb], :, 2][flat[hold.limb][hold.frames]]
        @ hold.plane[:3]
        for hold in holds
        if hold.limb in flat
    ]
    return np.arccos(np.clip(np.concatenate([[], *cosines]), -1, 1))


def overhang(robot: Robot, terrain: Terrain, gaps: Gaps, poses: Poses) -> Floats:
    """Return how far the centre of mass lies outside the support, wherever it is still."""
    moments = [link.mass * poses.point(n, np.array(link.com)) for n, link in enumerate(robot.links)]
    com = np.sum(moments, axis=0) / robot.mass
    still = _settled(np.linalg.norm(np.diff(com, axis=0, prepend=com[:1]), axis=1) < _STILL * DT)
    gaps = gaps.where((gaps.distance <= SUPPORTING) & still[gaps.frame])
    # MuJoCo may give one point for a sole that lies across an edge, so add the soles' corners.
    frames, feet = np.unique(gaps.frame), link_ids(*FEET)
    corners = np.array([poses.point(f, c)[frames] for f in feet for c in sole_corners(robot, f)])
    down = terrain.signed_distance(corners) <= SUPPORTING
    rows = np.concatenate([np.searchsorted(frames, gaps.frame), np.nonzero(down)[1]])
    ahead = (com[frames[rows]] - np.vstack([gaps.point, corners[down]]))[:, :2] @ _COMPASS.T
    outside = np.full((len(frames), len(_COMPASS)), np.inf)
    np.minimum.at(outside, rows, ahead)
    return outside.max(axis=1, initial=0)


def sole_corners(robot: Robot, foot: int) -> Floats:
    """Return the (4, 3) corners of a sole in its link's frame, the heel's two first."""
    (shape,) = robot.links[foot].hull
    return np.array([(x, y, -1) for x in (-1, 1) for y in (-1, 1)]) * shape.size + shape.position


def _settled(flags: Bools) -> Bools:
    window = np.ones(2 * _SETTLING + 1)
    return np.convolve(np.pad(flags, _SETTLING), window, "valid") == len(window)
