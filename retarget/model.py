"""The E1 in Pinocchio, and the one place where its conventions meet MuJoCo's."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from mocap2e1.retarget.vectors import quat_matrices
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.description import Link
from mocap2e1.robot.names import TORSO
from mocap2e1.units import Floats, Ints

DOFS = 6 + len(JOINT_NAMES)

JOINT_OF_LINK = np.cumsum([name != TORSO for name in LINK_NAMES]) - 1
"""Which of Pinocchio's moving joints carries each link. The base's is 0."""


@cache
def pinocchio_model(robot: Robot) -> pin.Model:
    """Return the robot with a floating base, its armature and limits, and a frame for each link."""
    model, names = pin.Model(), iter(JOINT_NAMES)
    mounts: dict[str | None, tuple[int, pin.SE3]] = {None: (0, pin.SE3.Identity())}
    for link in robot.links:
        joint, above = mounts[link.parent]
        placement = above * pin.SE3(pin.rpy.rpyToMatrix(*link.rpy), np.array(link.position))
        if link.joint or not link.parent:
            kind, name = pin.JointModelFreeFlyer(), "base"
            if link.joint:
                kind, name = pin.JointModelRevoluteUnaligned(*link.joint.axis), next(names)
            joint, placement = model.addJoint(joint, kind, placement, name), pin.SE3.Identity()
        mounts[link.name] = joint, placement
        model.appendBodyToJoint(joint, _inertia(link), placement)
        model.addFrame(pin.Frame(link.name, joint, 0, placement, pin.FrameType.BODY))
    model.armature[6:] = [joint.armature for joint in robot.joints]
    model.lowerPositionLimit[7:], model.upperPositionLimit[7:] = robot.ranges.T
    model.velocityLimit[6:], model.effortLimit[6:] = robot.velocity, robot.effort
    return model


def pose_to_pinocchio(qpos: Floats) -> Floats:
    """Turn MuJoCo's (..., 30) poses, whose quaternion is wxyz, into Pinocchio's, with xyzw."""
    return np.concatenate([qpos[..., :3], qpos[..., 4:7], qpos[..., 3:4], qpos[..., 7:]], axis=-1)


def velocity_to_pinocchio(qpos: Floats, qvel: Floats) -> Floats:
    """Turn MuJoCo's (..., 29) velocities into Pinocchio's.

    Both give the base's spin in its own axes. MuJoCo gives its travel in the world's, and Pinocchio
    in the base's.
    """
    travel = np.einsum("...ji,...j->...i", quat_matrices(qpos[..., 3:7]), qvel[..., :3])
    return np.concatenate([travel, qvel[..., 3:]], axis=-1)


class Kinematics(NamedTuple):
    """Pinocchio's answers for N poses. Jacobians have MuJoCo's velocities as their columns."""

    placements: Floats  # (N, 3, 24, 4): origin and x, y, z axes of each moving joint, world
    jacobian: Floats  # (N, 6, 29): each column's twist about the world's origin, linear part first
    com: Floats  # (N, 3)
    com_jacobian: Floats  # (N, 3, 29)

    def origin(self, links: Ints) -> Floats:
        """Return the (N, K, 3) origins of K links."""
        return self.placements[..., JOINT_OF_LINK[links], 0].mT

    def rotation(self, links: Ints) -> Floats:
        """Return the (N, K, 3, 3) axes of K links."""
        return self.placements[..., JOINT_OF_LINK[links], 1:].swapaxes(1, 2)

    def points(self, links: Ints, points: Floats) -> Floats:
        """Return the (N, K, 3) places in the world of (K, 3) points that are fixed to links."""
        return self._carried(links, points, 1.0)

    def path(self, link: int, point: Floats, rows: slice) -> Floats:
        """Return the places in the world of one point of a link, in some of the poses."""
        return self.placements[rows, :, JOINT_OF_LINK[link]] @ (1.0, *point)

    def vectors(self, links: Ints, vectors: Floats) -> Floats:
        """Return the (N, K, 3) directions in the world of (K, 3) vectors fixed to links."""
        return self._carried(links, vectors, 0.0)

    def _carried(self, links: Ints, local: Floats, share_of_origin: float) -> Floats:
        picks = np.zeros((len(links), *self.placements.shape[2:]))
        picks[np.arange(len(links)), JOINT_OF_LINK[links]] = np.insert(local, 0, share_of_origin, 1)
        carried = self.placements.reshape(-1, picks[0].size) @ picks.reshape(len(links), -1).T
        return carried.reshape(-1, 3, len(links)).mT


def kinematics(robot: Robot, qpos: Floats) -> Kinematics:
    """Run Pinocchio on (N, 30) poses in MuJoCo's layout."""
    model, count = pinocchio_model(robot), len(qpos)
    data = model.createData()
    regressor, jacobian = np.empty((count, 3, 4 * (model.njoints - 1))), np.empty((count, 6, DOFS))
    com_jacobian = np.empty((count, 3, DOFS))
    for n, q in enumerate(pose_to_pinocchio(qpos)):
        # The static regressor holds every placement, and is ten times quicker to read than `oMi`.
        regressor[n] = pin.computeStaticRegressor(model, data, q)
        jacobian[n] = pin.computeJointJacobians(model, data)
        com_jacobian[n] = pin.jacobianCenterOfMass(model, data, False)
    jacobian[:, :3, :3] = com_jacobian[:, :, :3] = np.eye(3)
    placements = (regressor * robot.mass).reshape(count, 3, -1, 4)
    return Kinematics(placements, jacobian, regressor @ _first_moments(model), com_jacobian)


@cache
def drives(robot: Robot) -> Floats:
    """Return (26, 29) ones where a column moves a link. The last row is the terrain's: zeros."""
    model, moved = pinocchio_model(robot), np.zeros((len(LINK_NAMES) + 1, DOFS))
    for link, carrier in enumerate(JOINT_OF_LINK.tolist()):
        for joint in model.supports[carrier + 1][1:]:
            moved[link, model.idx_vs[joint] : model.idx_vs[joint] + model.nvs[joint]] = 1
    return moved


def _first_moments(model: pin.Model) -> Floats:
    return np.concatenate([body.toDynamicParameters()[:4] for body in model.inertias[1:]])


def _inertia(link: Link) -> pin.Inertia:
    xx, yy, zz, xy, xz, yz = link.inertia
    matrix = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    return pin.Inertia(link.mass, np.array(link.com), matrix)
