"""Which parts of a person rest on a known terrain."""

import numpy as np

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.rests import TOE_HEIGHT, rest_speed
from mocap2e1.retarget.ground.signals import flags_of, length, runs, velocity
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats

_REACH = {"toe": TOE_HEIGHT + 0.055, "knee": 0.17, "hand": 0.1, "seat": 0.18}
"""How far above a surface, in metres, the joint over a touching site may be. Rigs differ."""

_SHORTEST = {"heel": 3, "toe": 3, "knee": 8, "hand": 6, "seat": 10}  # frames
_HEEL_LIFT = 0.03  # m above where it is on a flat foot


def find_contacts(human: HumanMotion, terrain: Terrain) -> Contacts:
    """Return the sites that are at rest on top of a surface."""
    limit = rest_speed(human)
    touching = {}
    for site, joint in SITES.items():
        path, part = human.joint(joint), site.split("_")[-1]
        gap, normal = _gaps(terrain, path)
        speed = length(velocity(path))
        if part == "heel":
            near = _heel_is_down(human, terrain, site[:2], gap, speed < limit)
        else:
            near = gap < _REACH[part]
        if part == "knee":  # not one that brushes an edge, over a standing foot
            shin = path[:, 2] - human.joint(site[:2] + "ankle")[:, 2]
            near &= (shin < 0.25) & (normal[:, 2] > 0.6)
        # A contact needs a moment of real rest, and then lasts through a little rolling.
        spans = runs(near & (normal[:, 2] > 0.3) & (speed < 1.4 * limit), _SHORTEST[part], 2)
        touching[site] = flags_of([s for s in spans if (speed[s] < limit[s]).any()], len(human))
    return Contacts(np.column_stack(list(touching.values())))


def _gaps(terrain: Terrain, path: Floats) -> tuple[Floats, Floats]:
    """Return a joint's distance to the terrain and its direction, favouring a surface below it.

    A toe on a tread may be nearer to the next riser than to the tread, or even a little inside it.
    """
    gap, normal = terrain.nearest_surface(path)
    outside = path + np.maximum(0.005 - gap, 0)[:, None] * normal
    drop = terrain.cast_rays(outside, (0, 0, -1))
    beside = (normal[:, 2] <= 0.3) & (drop > 0)
    return np.where(beside, drop, gap), np.where(beside[:, None], (0, 0, 1), normal)


def _heel_is_down(
    human: HumanMotion, terrain: Terrain, side: str, gap: Floats, slow: Bools
) -> Bools:
    """Return when an ankle is as low as on a flat foot, whose height the motion itself shows.

    A heel that overhangs a tread counts as down while the sole lies flat on it.
    """
    toe = human.joint(side + "toe")
    toe_gap = _gaps(terrain, toe)[0]
    planted = slow & (toe_gap < _REACH["toe"])
    rise = human.joint(side + "ankle")[:, 2] - toe[:, 2]
    flat = np.clip(np.quantile(gap[planted], 0.3), 0.03, 0.12) if planted.any() else 0.08
    level = np.clip(np.quantile(rise[planted], 0.3), 0, 0.1) if planted.any() else 0.05
    sole_flat = (toe_gap < _REACH["toe"]) & (np.abs(rise - level) < _HEEL_LIFT)
    return np.asarray((gap < flat + _HEEL_LIFT) | sole_flat)
