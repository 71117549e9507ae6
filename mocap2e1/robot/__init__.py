"""The Noetix E1."""

from mocap2e1.robot.description import Limits, Robot, e1
from mocap2e1.robot.names import JOINT_NAMES, LINK_NAMES

__all__ = ["JOINT_NAMES", "LINK_NAMES", "Limits", "Robot", "e1"]
