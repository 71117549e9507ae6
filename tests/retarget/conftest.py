import numpy as np
import pytest

from mocap2e1.human import HumanMotion
from mocap2e1.mocap import ReadOptions, read_clip, synthetic
from mocap2e1.retarget import retarget
from mocap2e1.retarget.ground import find_stretches
from mocap2e1.robot import e1
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.terrain.meshes import read_terrain


@pytest.fixture(scope="session")
def fit():
    """Retargets a whole motion on a terrain, which is a bare floor by default."""

    def run(human, terrain=None, robot=None, **options):
        (stretch,) = find_stretches(human, terrain or Terrain(), 0.0)
        return retarget(stretch.human, stretch.contacts, stretch.terrain, robot or e1(), **options)

    return run


@pytest.fixture(scope="session")
def assert_clean():
    """Holds a result to every target of quality."""

    def check(fitted, limb_degrees=10):
        found = fitted.measures
        assert found["penetration"] <= 0.005
        assert found["self_penetration"] <= 0.01
        assert found["skating"] <= 0.01
        assert abs(found["support"] - found["source_support"]) <= 0.03
        assert found["contact_kept"] >= 0.9
        assert found["range_use"] < 1
        assert found["speed_use"] < 1
        assert np.degrees(found["sole_tilt"]) < 1
        assert np.degrees(found["limb_error"]) < limb_degrees
        assert not fitted.faults

    return check


@pytest.fixture(scope="session")
def box_crossing():
    """A person who steps onto a box 0.3 m high and off its far side, and that box."""
    near, far = synthetic.box_span()
    box = Solid.block(((near + far) / 2, 0), (far - near, 1.2, 0.3))
    return synthetic.walk(box_height=0.3), Terrain((box,))


@pytest.fixture(scope="session")
def standing():
    """Makes a person who stands still, facing +x, for some frames."""
    pose = synthetic.walk().positions[0]
    return lambda count: HumanMotion(np.tile(pose, (count, 1, 1)))


@pytest.fixture(scope="session")
def holosoma(clips):
    """Gives the person and the true terrain of a holosoma climb, between two times."""

    def read(number, start=0.0, end=None):
        folder = clips / "parkour/holosoma"
        options = ReadOptions(fps=120, skeleton=folder / "climb_joints.txt", floor=0.0)
        clip = read_clip(folder / f"climb_{number}.npy", options)
        terrain = read_terrain(folder / f"climb_{number}.obj", clip.file_to_world)
        (stretch,) = find_stretches(clip.motion, terrain, start, end)
        return stretch.human, stretch.contacts, stretch.terrain

    return read
