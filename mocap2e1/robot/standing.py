"""The pose in which the E1 stands."""

import mujoco
import numpy as np

from mocap2e1.robot.description import Robot, rpy_to_quat
from mocap2e1.robot.names import FEET
from mocap2e1.units import Floats


def standing_pose(robot: Robot) -> Floats:
    """Return the (30,) default pose, facing +x at the origin with its soles on the floor."""
    links = {link.name: link for link in robot.links}
    link, ankle, turn = links[FEET[0]], np.zeros(3), np.empty(4)
    (sole,) = link.hull
    while link.parent:  # carry the ankle's place up the leg, into the base's frame
        if link.joint:
            mujoco.mju_axisAngle2Quat(turn, np.array(link.joint.axis), link.joint.default)
            mujoco.mju_rotVecQuat(ankle, ankle.copy(), turn)
        mujoco.mju_rotVecQuat(ankle, ankle.copy(), rpy_to_quat(link.rpy))
        ankle, link = ankle + link.position, links[link.parent]
    height = sole.size[2] - sole.position[2] - ankle[2]
    return np.concatenate([[0, 0, height, 1, 0, 0, 0], robot.default_angles])
