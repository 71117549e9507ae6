"""Which parts of a person rest on a known terrain."""

import numpy as np

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools

_REACH = {"heel": 0.11, "toe": 0.06, "knee": 0.17, "hand": 0.07, "seat": 0.17}


def find_contacts(human: HumanMotion, terrain: Terrain) -> Contacts:
    """Return the sites that are slow and close to a surface."""
    columns = []
    for site, joint in SITES.items():
        path, part = human.joint(joint), site.split("_")[-1]
        distance, normal = terrain.nearest_surface(path)
        slow = np.linalg.norm(np.gradient(path, DT, axis=0), axis=1) < 0.35
        slow &= normal[:, 2] > 0.5
        reach = _REACH[part]
        if part in ("heel", "toe") and slow.any():
            reach = float(np.quantile(distance[slow], 0.25)) + 0.035
        columns.append(_steady(slow & (distance < reach)))
    return Contacts(np.column_stack(columns))


def _steady(flags: Bools) -> Bools:
    return np.convolve(np.pad(flags, 2, "edge"), np.ones(5), "valid") > 2.5
