"""Each term's gradient is that of its cost, written out here on MuJoCo's kinematics."""

import numpy as np
import pytest

from mocap2e1.measures.collisions import Collider
from mocap2e1.measures.surfaces import LIMB_SITES
from mocap2e1.retarget.clearance import Clear
from mocap2e1.retarget.equations import Equations, changes, stepped
from mocap2e1.retarget.joint_terms import Limits
from mocap2e1.retarget.terms import Balance, terms_of
from mocap2e1.retarget.vectors import unit
from mocap2e1.retarget.wishes import Aim, Reach, Rest, Stay
from mocap2e1.robot import e1
from mocap2e1.robot.standing import standing_pose
from mocap2e1.terrain import Terrain

ROBOT, FRAMES, FOOT, HAND = e1(), 3, 6, 24
COLLIDER = Collider(ROBOT, Terrain(), 0.03, 0.0)
ONES, POINT = np.ones(FRAMES), np.array([0.05, -0.02, -0.1])


@pytest.fixture(params=range(2))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def qpos(random):
    pose = stepped(standing_pose(ROBOT)[None], random.normal(0, 0.3, (1, 29)))
    return stepped(np.tile(pose, (FRAMES, 1)), random.normal(0, 0.01, (FRAMES, 29)))


def assert_gradient(term, cost, qpos, tolerance=1e-5):
    equations = Equations(ROBOT, np.arange(FRAMES), qpos)
    term.add_to(equations, 1.0)
    nudges = 1e-6 * np.eye(FRAMES * 29).reshape(-1, FRAMES, 29)
    slopes = [(cost(stepped(qpos, n)) - cost(stepped(qpos, -n))) / 2e-6 for n in nudges]
    assert np.abs(slopes).max() > 0.01
    assert equations.gradient.ravel() == pytest.approx(slopes, abs=tolerance * np.abs(slopes).max())


def yielding_cost(miss, slack):
    return np.sum(slack**2 * np.hypot(1, miss / slack))


def cushion_cost(spare, depth, force):
    inside = np.clip(1 - spare / depth, 0, 1)
    beyond = np.maximum(-spare / depth, 0)
    return np.sum(force * depth * (inside**3 / 3 + beyond + 0.65 * beyond**2))


def test_aim(qpos, random):
    vector, target = unit(POINT), unit(random.normal(size=(FRAMES, 3)))

    def cost(qpos):
        return np.sum((2 * (COLLIDER.poses(qpos).rotation[:, HAND] @ vector - target)) ** 2) / 2

    assert_gradient(*terms_of([Aim(HAND, vector, target, 2 * ONES)]), cost, qpos)


def test_reach(qpos, random):
    target = random.normal(size=(FRAMES, 3))

    def cost(qpos):
        x, y, z = (COLLIDER.poses(qpos).point(HAND, POINT) - target).T
        return 9 * yielding_cost(np.hypot(x, y), 0.02) + 25 * yielding_cost(z, 0.02)

    assert_gradient(*terms_of([Reach(HAND, POINT, target, np.outer(ONES, [3, 3, 5]))]), cost, qpos)


def test_balance(qpos):
    def cost(qpos):
        poses = COLLIDER.poses(qpos)
        moment = sum(link.mass * poses.point(n, link.com) for n, link in enumerate(ROBOT.links))
        return 100 * yielding_cost(np.linalg.norm(moment[:, :2] / ROBOT.mass, axis=1), 0.02)

    assert_gradient(Balance(np.zeros((FRAMES, 2)), 10, slack=0.02), cost, qpos)


@pytest.mark.parametrize(("height", "grip", "twist"), [(200, 0, 0), (0, 300, 0), (0, 0, 30)])
def test_rest(qpos, random, height, grip, twist):
    normal, travel = unit(np.array([0.2, -0.1, 1.0])), random.normal(0, 0.01, (FRAMES, 3))

    def cost(qpos):
        poses = COLLIDER.poses(qpos)
        path, axes = poses.point(FOOT, POINT), poses.rotation[:, FOOT].mT
        slip = np.cross(np.diff(path, axis=0) - travel[:-1], normal)
        turn = np.cross(axes[:-1], axes[1:]).sum(axis=1) @ normal / 2
        moving = np.sum((grip * slip) ** 2) + np.sum((twist * turn) ** 2)
        return height**2 * yielding_cost(path @ normal + 0.1, 0.004) + moving / 2

    plane = np.outer(ONES, [*normal, 0.1])
    rest = Rest(
        FOOT, POINT, np.zeros(3), True, plane, height * ONES, travel, grip * ONES, twist * ONES
    )
    assert_gradient(*terms_of([rest]), cost, qpos, 0.03 if twist else 1e-5)  # a turn taken as small


def test_stay(qpos):
    edge = COLLIDER.poses(qpos).point(HAND, POINT)[:, 0].max() + 0.005

    def cost(qpos):
        return cushion_cost(edge - COLLIDER.poses(qpos).point(HAND, POINT)[1:, 0], 0.03, 10)

    stay = Stay(HAND, POINT, slice(1, FRAMES), np.array([[1.0, 0, 0, -edge]]), 10.0)
    assert_gradient(*terms_of([stay]), cost, qpos)


def test_clear_of_the_floor(random):
    qpos = stepped(
        np.tile(standing_pose(ROBOT), (FRAMES, 1)), random.normal(0, 0.005, (FRAMES, 29))
    )
    corners = ROBOT.links[FOOT].hull[0]
    corners = [
        np.add(corners.position, np.multiply(corners.size, (x, y, -1)))
        for x in (-1, 1)
        for y in (-1, 1)
    ]

    def cost(qpos):
        poses = COLLIDER.poses(qpos)
        left, right = (
            [poses.point(f, c * (1, y, 1))[:, 2] for c in corners] for f, y in ((6, 1), (12, -1))
        )
        return cushion_cost(np.array([left, right]) - 0.0095, 0.012, 60)

    in_flight = {limb: np.zeros(FRAMES, bool) for limb in LIMB_SITES}
    assert_gradient(Clear(ROBOT, Terrain(), in_flight), cost, qpos, 1e-3)


def test_limits(qpos, random):
    low, high = ROBOT.ranges.T
    qpos[:, 7:] = np.where(random.random((FRAMES, 23)) < 0.5, low, high)
    qpos[:, 7:] += random.normal(0, 0.05, (FRAMES, 23))

    def cost(qpos):
        angles, most = qpos[:, 7:], ROBOT.velocity / 50
        in_range = cushion_cost(np.minimum(angles - low, high - angles), 0.06, 12)
        return in_range + cushion_cost(most - np.abs(np.diff(angles, axis=0)), most / 4, 30)

    assert_gradient(Limits(ROBOT.ranges, ROBOT.velocity), cost, qpos)


def test_the_banded_solve_is_least_squares(random):
    count = 6
    equations = Equations(ROBOT, np.arange(count), np.tile(standing_pose(ROBOT), (count, 1)))
    own, before, after = (random.normal(size=(n, 20, 29)) for n in (count, count - 1, count - 1))
    weights = random.uniform(1, 2, (count - 2, 29))
    errors = [random.normal(size=shape) for shape in ((count, 20), (count - 1, 20), weights.shape)]
    equations.add(own, errors[0])
    equations.add_change(before, after, errors[1])
    equations.add_stencil((1, -2, 1), weights, errors[2])

    def moved(steps):
        change = after @ steps[1:, :, None] - before @ steps[:-1, :, None]
        parts = own @ steps[..., None], change, weights * np.diff(steps, 2, axis=0)
        return np.concatenate([part.ravel() for part in parts])

    matrix = np.column_stack([moved(unit) for unit in np.eye(count * 29).reshape(-1, count, 29)])
    wanted = -np.concatenate([part.ravel() for part in (*errors[:2], weights * errors[2])])
    assert equations.solve().ravel() == pytest.approx(np.linalg.lstsq(matrix, wanted)[0], abs=1e-9)


def test_changes_lead_from_pose_to_pose(qpos):
    assert stepped(qpos[:-1], changes(qpos)) == pytest.approx(qpos[1:], abs=1e-5)
