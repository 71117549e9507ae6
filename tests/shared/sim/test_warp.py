"""MuJoCo Warp, on a GPU if there is one, beside the back end that everything is verified in."""

import numpy as np
import pytest
import torch

from mocap2e1.library import Library
from mocap2e1.sim.device import ground_of, on_device, practice_engine
from mocap2e1.sim.engine import Variation
from mocap2e1.sim.ground import Ground
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Solid, Terrain

WEDGE = np.array([(x, y, z) for y in (-2, -0.9) for x, z in ((-1, 0), (1, 0), (1, 0.9))], float)
SCENE = Terrain((Solid.block((1.2, 0.3), (0.5, 2, 0.8), yaw=0.4), Solid(WEDGE)))


@pytest.fixture(scope="module", autouse=True)
def on_warp(warp_device):
    with on_device(warp_device):
        yield


@pytest.fixture(scope="module")
def twins(on_warp):
    """Both back ends, five steps into a walk, a leap and a kneel, with the same varied robots."""
    entry = Library.open("starter").load("mid-0.60")
    rollout, sims = entry.refined, []
    leap = int(rollout.qvel[:, 2].argmax())
    frames, everyone = np.array([40, leap - 8, leap + 45]), torch.arange(3)
    for engine in (Simulation, practice_engine()):
        torch.manual_seed(0)
        sims.append(sim := engine(entry.robot, entry.terrain, 3))
        sim.randomise(everyone[1:], Variation())
        sim.place(everyone, as_tensor(rollout.qpos[frames]), as_tensor(rollout.qvel[frames]))
        for step in range(5):
            sim.step(as_tensor(rollout.ctrl[frames + step]), torch.full((3, 6), 10.0))
    return sims


@pytest.mark.parametrize(
    ("field", "tolerance"),
    [
        *((name, 1e-3) for name in ("qpos", "link_pos", "link_quat")),
        *((name, 0.05) for name in ("qvel", "link_lin_vel", "link_ang_vel")),
        ("torque", 0.5),
        ("contact_force", 5),
    ],
)
def test_both_back_ends_agree_on_a_short_rollout(twins, field, tolerance):
    cores, warp = (getattr(sim.state, field) for sim in twins)
    assert type(twins[1]) is not Simulation and cores.abs().max() > 20 * tolerance
    torch.testing.assert_close(warp, cores, atol=tolerance, rtol=0)


def test_both_find_the_same_overdrive(twins):
    torch.testing.assert_close(twins[1].overdrive, twins[0].overdrive, atol=0.01, rtol=0)


def test_both_cameras_see_the_same(twins):
    ids, errors = torch.tensor([2, 1]), torch.tensor([[0.01, -0.01, 0.01, 0.02, -0.03, 0.02]] * 2)
    cores, warp = (sim.pictures(ids, errors) for sim in twins)
    assert cores.std() > 0.2 and ((cores - warp).abs() > 0.005).float().mean() < 0.01


def test_a_breakdown_is_counted_and_does_not_last(twins):
    robot = twins[1].robot
    sim, rest = type(twins[1])(robot, twins[1].terrain, 3), as_tensor(robot.default_angles)
    sim.place(torch.tensor([1]), sim.state.qpos[:1], torch.full((1, 29), torch.nan))
    assert sim.step(rest.expand(3, -1)).tolist() == [False, True, False]
    assert all(field.isfinite().all() for field in sim.state)
    assert not sim.step(rest.expand(3, -1)).any() and sim.breakdowns == 1


@pytest.mark.parametrize("terrain", [SCENE, Terrain()])
def test_both_grounds_give_the_same_answers(terrain):
    points = as_tensor(np.random.default_rng(0).uniform((-2, -3, 0), (2, 2, 1.5), (50, 40, 3)))
    warp, cores = ground_of(terrain), Ground(terrain)
    torch.testing.assert_close(warp.height(points[..., :2]), cores.height(points[..., :2]))
    (distance, away), (wanted, way) = warp.nearest_surface(points), cores.nearest_surface(points)
    outside = wanted > 0
    assert torch.equal(distance > 0, outside)
    torch.testing.assert_close(distance[outside], wanted[outside])
    torch.testing.assert_close(away[outside], way[outside], atol=1e-3, rtol=0)
