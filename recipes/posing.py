"""Find the pose that puts named points of the E1 where they are asked for, clear of the terrain.

A pose here is the base's position, its roll, lean and heading, and then the joints.
"""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.names import TORSO
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats, Vec3

Places = Mapping[str, Vec3]
"""Where some of `POINTS`, or "com", are in the world. NaN leaves a coordinate free."""

_LIMB_POINTS = {
    "toe": ("leg_ankle_roll_link", (0.128, 0, -0.061), 0),
    "heel": ("leg_ankle_roll_link", (-0.072, 0, -0.061), 0),
    "shin": ("leg_knee_link", (0, 0, -0.15), 0.03),
    "knee": ("leg_knee_link", (0, 0, 0), 0.04),
    "thigh": ("leg_hip_pitch_link", (0.02, 0, -0.12), 0.045),
    "elbow": ("arm_elbow_pitch_link", (0, 0, 0), 0.04),
    "wrist": ("arm_elbow_yaw_link", (0, 0, -0.1), 0.04),
    "hand": ("arm_elbow_yaw_link", (0, 0, -0.25), 0.052),
}
POINTS = {
    "hip": ("base_link", (0.038, 0, -0.155), 0.07),
    "chest": (TORSO, (0, 0, 0.15), 0.13),
    "head": (TORSO, (0, 0, 0.43), 0.15),
    **{
        f"{side}_{name}": (f"{side}_{link}", offset, radius)
        for name, (link, offset, radius) in _LIMB_POINTS.items()
        for side in "lr"
    },
}
"""Each point's link, its offset in that link, and how far it keeps from the terrain."""

_NAMES = [*POINTS, "com"]
_LINKS = [LINK_NAMES.index(link) for link, _, _ in POINTS.values()]
_OFFSETS, _RADII = (np.array([point[i] for point in POINTS.values()]) for i in (1, 2))
_WEIGHTS = {"com": 15.0, "hip": 10.0}
_CONTACT_WEIGHT, _CLEARANCE_WEIGHT = 60.0, 30.0
_STIFFNESS = np.array(
    [0.1, 0.1, 0.1, 4, 3, 6, *(1 if "yaw" in n or "roll" in n else 0.3 for n in JOINT_NAMES)]
)


def to_qpos(poses: Floats) -> Floats:
    turn = Rotation.from_euler("xyz", poses[:, 3:6]).as_quat(scalar_first=True)
    return np.hstack([poses[:, :3], turn, poses[:, 6:]])


def locate(robot: Robot, poses: Floats) -> Floats:
    """Return the (N, points, 3) places of `POINTS` and, last, of the centre of mass."""
    links = link_states(robot, to_qpos(poses))
    axes = Rotation.from_quat(links.quat, scalar_first=True).as_matrix()
    points = links.pos[:, _LINKS] + np.einsum("nlij,lj->nli", axes[:, _LINKS], _OFFSETS)
    centres = links.pos + np.einsum("nlij,lj->nli", axes, [link.com for link in robot.links])
    shares = np.array([[link.mass / robot.mass for link in robot.links]])
    return np.concatenate([points, shares @ centres], axis=1)


def solve(robot: Robot, terrain: Terrain, wish: Floats, places: Places, start: Floats) -> Floats:
    """Return the pose nearest to `wish` that meets `places`, searching from `start`."""
    ids = [_NAMES.index(name) for name in places]
    goals = np.array(list(places.values()))
    weights = np.array([[_WEIGHTS.get(name, _CONTACT_WEIGHT)] for name in places])

    def residuals(poses: Floats) -> Floats:
        points = locate(robot, poses)
        misses = np.nan_to_num(weights * (points[:, ids] - goals)).reshape(len(poses), -1)
        sunk = np.minimum(terrain.signed_distance(points[:, :-1]) - _RADII, 0)
        return np.hstack([misses, _CLEARANCE_WEIGHT * sunk, _STIFFNESS * (poses - wish)])

    def jacobian(pose: Floats) -> Floats:
        rows = residuals(pose + 1e-6 * np.eye(len(pose) + 1, len(pose)))
        return (rows[:-1] - rows[-1]).T / 1e-6

    lowest, highest = np.vstack([[[-np.inf, np.inf]] * 6, robot.ranges + np.array([0.02, -0.02])]).T
    return least_squares(
        lambda pose: residuals(pose[None])[0],
        start.clip(lowest + 1e-3, highest - 1e-3),
        jacobian,
        bounds=(lowest, highest),
        ftol=1e-3,
    ).x
