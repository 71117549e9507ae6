"""Mirror images in the x-z plane. The E1 is symmetric, so each motion gives a second one."""

import numpy as np

from mocap2e1.motion import AnyMotion
from mocap2e1.robot.names import JOINT_NAMES, LINK_NAMES, other_side
from mocap2e1.terrain import SCAN_GRID, Terrain

_POINT, _AXIS, _QUAT = np.array([1, -1, 1]), np.array([-1, 1, -1]), np.array([1, -1, 1, -1])
_JOINTS = np.array([JOINT_NAMES.index(other_side(name)) for name in JOINT_NAMES])
_SIGNS = np.array([-1 if "yaw" in name or "roll" in name else 1 for name in JOINT_NAMES])
_LINKS = np.array([LINK_NAMES.index(other_side(name)) for name in LINK_NAMES])
_SCAN = np.argmin(np.abs(SCAN_GRID[:, None] - SCAN_GRID * [1, -1]).sum(-1), axis=1)

_COLUMNS_AND_SIGNS = {
    "qpos": (np.r_[:7, 7 + _JOINTS], np.r_[_POINT, _QUAT, _SIGNS]),
    "qvel": (np.r_[:6, 6 + _JOINTS], np.r_[_POINT, _AXIS, _SIGNS]),
    "ctrl": (_JOINTS, _SIGNS),
    "torque": (_JOINTS, _SIGNS),
    "link_pos": (_LINKS, _POINT),
    "link_quat": (_LINKS, _QUAT),
    "link_lin_vel": (_LINKS, _POINT),
    "link_ang_vel": (_LINKS, _AXIS),
    "contact_force": (_LINKS, _POINT),
    "height_scan": (_SCAN, np.array(1)),
}


def mirrored(terrain: Terrain, motion: AnyMotion) -> tuple[Terrain, AnyMotion]:
    """Return a terrain and a motion on it, labels included, with left and right exchanged."""
    arrays = motion.arrays()
    for name, array in arrays.items():
        columns, signs = _COLUMNS_AND_SIGNS[name]
        arrays[name] = array[:, columns] * signs
    return terrain.transformed(np.diag([1.0, -1.0, 1.0, 1.0])), type(motion)(**arrays)
