"""The E1 seen from the side, with its two legs and its two arms moving as one, in CasADi.

Its coordinates are the base's x, z and lean, then hip, knee, ankle, shoulder and elbow.
"""

from collections.abc import Sequence

import casadi as ca
import numpy as np
from scipy.spatial.transform import Rotation

from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.units import Floats, Vec3
from recipes.posing import to_qpos

_PARTS = ("leg_hip_pitch", "leg_knee", "leg_ankle_pitch", "arm_shoulder_pitch", "arm_elbow_pitch")
LEFT, RIGHT = ([JOINT_NAMES.index(f"{side}_{part}_joint") for part in _PARTS] for side in "lr")
COLUMNS = [0, 2, 4, *(6 + joint for joint in LEFT)]
"""Where the coordinates stand in a pose."""


def to_poses(robot: Robot, rows: Floats) -> Floats:
    poses = np.tile(np.r_[np.zeros(6), robot.default_angles], (len(rows), 1))
    poses[:, COLUMNS] = rows
    poses[:, 6 + np.array(RIGHT)] = rows[:, 3:]
    return poses


class PlanarRobot:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._q = robot, ca.SX.sym("q", len(COLUMNS))
        links = link_states(robot, to_qpos(to_poses(robot, np.zeros((1, len(COLUMNS))))))
        self._origins = links.pos[0]
        self._axes = Rotation.from_quat(links.quat[0], scalar_first=True).as_matrix()
        # Each link's pivot: where it is at rest, where it is now, and the angle turned about it.
        self._pivots = {robot.links[0].name: (np.zeros(3), self._q[:2], self._q[2])}
        for link, origin in zip(robot.links[1:], self._origins[1:], strict=True):
            self._pivots[link.name] = pivot = self._pivots[link.parent or link.name]
            if (part := link.name[2:].removesuffix("_link")) in _PARTS:
                angle = pivot[2] + self._q[3 + _PARTS.index(part)]
                self._pivots[link.name] = origin, self._place(link.name, origin), angle

    def points(self, points: Sequence[tuple[str, Vec3]]) -> ca.Function:
        """Return the function from coordinates to the (2, K) x and z of offsets in links."""
        return ca.Function("points", [self._q], [ca.horzcat(*(self._point(*p) for p in points))])

    def inverse_dynamics(self, contacts: Sequence[tuple[str, Vec3]]) -> ca.Function:
        """Return the function from q, v, a and (2, K) contact forces to generalised forces."""
        q, forces = self._q, ca.SX.sym("f", 2, len(contacts))
        v, a = ca.SX.sym("v", q.shape), ca.SX.sym("a", q.shape)
        joints = [link.joint for link in self._robot.links if link.joint]
        total = ca.vertcat(0, 0, 0, *(2 * joints[joint].armature for joint in LEFT)) * a
        for link, axes in zip(self._robot.links, self._axes, strict=True):
            xx, yy, zz, xy, xz, yz = link.inertia
            inertia = axes[1] @ np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) @ axes[1]
            place = ca.vertcat(self._point(link.name, link.com), self._pivots[link.name][2])
            jacobian = ca.jacobian(place, q)
            acceleration = jacobian @ a + ca.jtimes(jacobian @ v, q, v) + ca.DM([0, 9.81, 0])
            total += jacobian.T @ (ca.DM([link.mass, link.mass, inertia]) * acceleration)
        total -= ca.jtimes(ca.vec(self.points(contacts)(q)), q, ca.vec(forces), True)
        return ca.Function("inverse_dynamics", [q, v, a, forces], [ca.cse(total)])

    def _point(self, link: str, offset: Vec3) -> ca.SX:
        index = LINK_NAMES.index(link)
        return self._place(link, self._origins[index] + self._axes[index] @ offset)

    def _place(self, link: str, at_rest: Floats) -> ca.SX:
        rest, now, angle = self._pivots[link]
        (x, _, z), cos, sin = at_rest - rest, ca.cos(angle), ca.sin(angle)
        return now + ca.vertcat(cos * x + sin * z, cos * z - sin * x)
