import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.motion import Motion
from mocap2e1.robot import e1
from mocap2e1.terrain import Terrain


@pytest.fixture(scope="session")
def dance(make_entry):
    """A yawed, pitched and rolling base, and every joint on its own path. It grazes the floor."""
    times, rng = np.arange(101)[:, None] / 50, np.random.default_rng(3)
    low, high = e1().ranges.T
    waves = np.sin(rng.uniform(1, 3, 23) * times + rng.uniform(0, 6, 23))
    angles = 0.7 * e1().default_angles + 0.3 * ((low + high) / 2 + (high - low) / 2 * waves)
    turns = np.hstack([2 + 1.2 * times, 0.3 + 0.1 * np.sin(3 * times), 0.2 * np.cos(2 * times)])
    quat = Rotation.from_euler("ZYX", turns).as_quat(scalar_first=True)
    qpos = np.hstack([0.8 * times, np.sin(times), 0.85 + 0.02 * np.sin(times), quat, angles])
    gaps = Collider(e1(), Terrain(), reach=0.5, own_reach=0.0).gaps(qpos)
    gaps = gaps.where(gaps.other == TERRAIN)
    qpos[:, 2] -= np.quantile([gaps.distance[gaps.frame == t].min() for t in range(101)], 0.2)
    return make_entry("dance", retargeted=Motion(qpos))
