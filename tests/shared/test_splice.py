from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap2e1.errors import UserError
from mocap2e1.motion import Motion
from mocap2e1.splice import splice


def turned(entry, angle):
    turn, qpos, matrix = Rotation.from_euler("z", angle), entry.retargeted.qpos.copy(), np.eye(4)
    qpos[:, :3], qpos[:, 3:7] = turn.apply(qpos[:, :3]), turn.as_quat(scalar_first=True)
    matrix[:3, :3] = turn.as_matrix()
    return replace(entry, retargeted=Motion(qpos), terrain=entry.terrain.transformed(matrix))


@pytest.fixture
def up(make_entry):
    """Ends on a platform 0.4 m high that reaches 0.9 m further."""
    entry = make_entry("up", height=0.4, speed=0.5)
    terrain = entry.terrain.transformed(np.array([[2.5, 0, 0, -1.35], *np.eye(4)[1:]]))
    qpos = make_entry(speed=0.5).retargeted.qpos
    qpos[:, 2] += terrain.height(qpos[:, :2])
    return replace(entry, terrain=terrain, retargeted=Motion(qpos))


@pytest.mark.parametrize("angle", [0, 1.0, 3.1, -2.5, 6.0])
def test_the_next_motion_and_its_obstacle_go_on_from_the_first(make_entry, angle):
    joined = splice([make_entry("a"), turned(make_entry("b", height=0.3), angle)], "both")
    qpos = joined.retargeted.qpos
    np.testing.assert_allclose(np.diff(qpos[:, :2], axis=0) - [0.02, 0], 0, atol=1e-9)
    np.testing.assert_allclose(qpos[:, 3:7] - [1, 0, 0, 0], 0, atol=1e-9)
    assert np.ptp((qpos[:, 2] - joined.terrain.height(qpos[:, :2]))[::7]) < 1e-9
    assert (joined.terrain_class, joined.refined) == ("low", None)
    assert joined.source.name == "a.bvh + b.bvh"


def test_flat_motion_may_follow_on_top_of_an_obstacle(make_entry, up):
    joined = splice([up, make_entry("on", speed=0.4)], "both")
    assert joined.retargeted.qpos[-1, 2] == pytest.approx(up.retargeted.qpos[-1, 2])


def test_walking_off_the_top_into_the_air_is_refused(make_entry, up):
    with pytest.raises(UserError, match="on walks off the obstacle"):
        splice([up, make_entry("on", speed=1.0)], "both")


def test_levels_that_differ_are_refused(make_entry, up):
    with pytest.raises(UserError, match=r"ends 0\.40 m above the floor, but b begins at 0\.00"):
        splice([up, make_entry("b", height=0.3, speed=0.5)], "both")


def test_motions_that_are_nowhere_alike_are_refused(make_entry):
    with pytest.raises(UserError, match="a does not end as b begins"):
        splice([make_entry("a", speed=2), make_entry("b", speed=-1)], "both")
