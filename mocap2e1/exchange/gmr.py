"""GMR's robot motion: a pickled dict with an xyzw quaternion and joints in MuJoCo's order."""

import pickle
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.exchange.arrays import numbers, rate
from mocap2e1.exchange.layout import has_waist_roll, mujoco_layout
from mocap2e1.exchange.poses import WXYZ, Poses
from mocap2e1.exchange.track import XYZW, Track
from mocap2e1.robot.kinematics import link_states
from mocap2e1.unpickle import unpickle


def write_gmr(track: Track, waist_roll: bool) -> bytes:
    layout, at_origin = mujoco_layout(waist_roll), track.qpos.copy()
    at_origin[:, :7] = 0, 0, 0, 1, 0, 0, 0
    motion = {
        "fps": track.fps,
        "root_pos": track.qpos[:, :3],
        "root_rot": track.qpos[:, 3:7][:, XYZW],
        "dof_pos": layout.columns(track.qpos[:, 7:]),
        "local_body_pos": link_states(track.robot, at_origin).pos.astype(np.float32),
        "link_body_list": list(layout.bodies),
    }
    # Many trainers are held to NumPy 1, which knows NumPy 2's `_core` only as `core`.
    return pickle.dumps(motion, protocol=3).replace(b"cnumpy._core.", b"cnumpy.core.")


def read_gmr(path: Path) -> Poses:
    try:
        motion = unpickle(path.read_bytes())
    except ValueError as error:
        raise FileError(path, str(error)) from error
    angles = numbers(path, motion, "dof_pos", None, None)
    joints = mujoco_layout(has_waist_roll(path, angles.shape[1])).joints
    position = numbers(path, motion, "root_pos", len(angles), 3)
    quat = numbers(path, motion, "root_rot", len(angles), 4)[:, WXYZ]
    return Poses("gmr", rate(path, motion), position, quat, joints, angles)
