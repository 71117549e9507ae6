import mujoco
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mocap2e1.robot import e1
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.standing import standing_pose
from mocap2e1.scene import scene_model
from mocap2e1.sim.depth import DepthCamera, camera_rays, depth_image
from mocap2e1.terrain import Solid, Terrain

ROBOT = e1()
WEDGE = np.array([(x, y, z) for y in (-2, -0.9) for x, z in ((-1, 0), (1, 0), (1, 0.9))], float)
TERRAIN = Terrain((Solid.block((1.2, 0.3), (0.5, 2, 0.8), yaw=0.4), Solid(WEDGE)))
MODEL = scene_model(ROBOT, TERRAIN)


def mujocos_picture(pose):
    data = mujoco.MjData(MODEL)
    data.qpos = pose
    mujoco.mj_kinematics(MODEL, data)
    axes = data.xmat[1].reshape(3, 3)
    eye, rays = pose[:3] + axes @ ROBOT.camera.position, camera_rays(ROBOT).reshape(-1, 3) @ axes.T
    depths = np.array([mujoco.mj_ray(MODEL, data, eye, ray, None, True, -1, None) for ray in rays])
    return np.where(depths < 0, np.inf, depths).clip(*ROBOT.camera.range).reshape(24, 24)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_any_pose_sees_what_mujocos_own_rays_do(seed):
    rng, pose = np.random.default_rng(seed), standing_pose(ROBOT)
    pose[:2] = rng.uniform(-0.3, 0.3, 2)
    turn = Rotation.from_euler("xyz", rng.uniform(-1, 1, 3) * [0.5, 0.9, 3])
    pose[3:7], pose[7:] = turn.as_quat(scalar_first=True), rng.uniform(*ROBOT.ranges.T)
    pose[7 + 12] *= 0.2  # the waist, which would otherwise put a shoulder over the lens
    wrong = np.abs(depth_image(ROBOT, TERRAIN, pose[None])[0] - mujocos_picture(pose)) > 1e-3
    assert wrong.sum() <= 1  # a ray may graze an edge


def test_a_misplaced_camera_sees_from_where_it_is():
    links = link_states(ROBOT, np.tile(standing_pose(ROBOT), (3, 1)))[:2]
    errors = np.array([[0.0] * 6, [0, 0, 0.1, 0, 0, 0], [0, 0, 0, 0, 0.1, 0]])
    plain, raised, lowered = DepthCamera(ROBOT, Terrain()).pictures(*links, errors)[:, 2, 12]
    height = standing_pose(ROBOT)[2] + ROBOT.camera.position[2]
    np.testing.assert_allclose(raised / plain, (height + 0.1) / height, rtol=1e-5)
    assert lowered < 0.9 * plain
