import numpy as np
import pytest
import torch

from mocap2e1.measures.physical import check_physical
from mocap2e1.mirror import mirrored
from mocap2e1.motion import Motion
from mocap2e1.robot import e1
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.depth import camera_rays, depth_image
from mocap2e1.sim.engine import Variation
from mocap2e1.sim.layout import side_by_side
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.recorder import Recorder
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Solid, Terrain

ROBOT = e1()
REST = as_tensor(ROBOT.default_angles)
BOX = Terrain((Solid.block((0.8, 0.3), (0.5, 0.6, 0.4)),))


def record(sim, targets):
    recorder = Recorder(sim, sim.size)
    for target in targets:
        sim.step(target.expand(sim.size, -1))
        recorder.capture()
    return [recorder.rollout(index, len(targets) + 1) for index in range(sim.size)]


def fidgets(frames):
    return REST + 0.1 * torch.randn(frames, 23, generator=torch.Generator().manual_seed(0))


def test_a_standing_robots_feet_carry_its_weight():
    (rollout,) = record(Simulation(ROBOT, Terrain(), 1), REST.expand(25, -1))
    upward = rollout.contact_force[-1, :, 2]
    assert upward[link_ids(*FEET)].sum() == pytest.approx(9.81 * ROBOT.mass, rel=0.03)
    assert np.count_nonzero(upward) == 2


def test_a_randomised_robot_replays_as_itself_and_not_as_the_nominal_one():
    torch.manual_seed(0)
    sim = Simulation(ROBOT, BOX, 2)
    sim.randomise(torch.tensor([1]), Variation())
    nominal, varied = ((r.qpos, r.qvel, r.ctrl) for r in record(sim, fidgets(15)))
    assert check_physical(ROBOT, BOX, *nominal) is None
    assert check_physical(sim.robot_in(1), BOX, *varied) is None
    assert "replay" in check_physical(ROBOT, BOX, *varied).cause


def test_mirrored_labels_are_those_of_a_mirrored_simulation():
    (rollout,) = record(Simulation(ROBOT, BOX, 1), fidgets(6))
    terrain, image = mirrored(BOX, rollout)
    (simulated,) = record(Simulation(ROBOT, terrain, 1), as_tensor(image.ctrl[:-1]))
    for name, array in simulated.arrays().items():
        scale = max(np.abs(array).max(), 1)
        np.testing.assert_allclose(getattr(image, name), array, atol=0.02 * scale, err_msg=name)
    assert np.abs(rollout.torque - image.torque).max() > 10


def test_a_breakdown_is_counted_and_spares_the_other_robots():
    sim = Simulation(ROBOT, Terrain(), 3)
    sim.qvel[1, 8] = np.nan
    assert sim.step(REST.expand(3, -1)).tolist() == [False, True, False]
    assert sim.breakdowns == 1
    assert all(field.isfinite().all() for field in sim.state)


def test_scenes_side_by_side_keep_their_own_ground():
    poses = np.tile(standing_pose(ROBOT), (3, 1))
    poses[:, 0] = 0, 0.5, 3
    scenes = [(BOX, Motion(poses)), (Terrain(), Motion(poses)), mirrored(BOX, Motion(poses))]
    world, shifts = side_by_side([(terrain, motion.qpos[:, :3]) for terrain, motion in scenes])
    for (terrain, motion), shift in zip(scenes, shifts, strict=True):
        placed = motion.shifted(shift)
        np.testing.assert_allclose(world.height_scan(placed.qpos), terrain.height_scan(motion.qpos))


def test_depth_is_the_terrains_until_a_limb_is_in_view():
    pose = standing_pose(ROBOT)
    reaching = pose.copy()
    reaching[7 + 13] = -1.0  # the left arm, forward
    plain, hidden = depth_image(ROBOT, BOX, np.stack([pose, reaching]))
    expected = BOX.cast_rays(pose[:3] + ROBOT.camera.position, camera_rays(ROBOT))
    np.testing.assert_allclose(plain[:20], expected[:20], atol=1e-6)
    assert (hidden[:, :12] < plain[:, :12] - 0.1).any()
    np.testing.assert_allclose(hidden[:, 12:], plain[:, 12:])
