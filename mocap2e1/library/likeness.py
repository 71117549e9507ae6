"""A few numbers by which motions can be compared without their arrays."""

import numpy as np

from mocap2e1.motion import Motion, heading
from mocap2e1.units import DT, Floats


def mean_speed(motion: Motion) -> float:
    """Return the base's mean speed over the ground, in m/s."""
    return float(np.linalg.norm(_travel(motion)[:, :2], axis=1).mean())


def signature(motion: Motion) -> tuple[float, ...]:
    """Return the mean and the spread of the joint angles and of the base's travel.

    They depend neither on where the motion happens nor on its heading, and little on its phase.
    """
    series = (motion.qpos[:, 7:], _travel(motion))
    moments = [moment(values, axis=0) for values in series for moment in (np.mean, np.std)]
    return tuple(np.concatenate(moments).round(3).tolist())


def _travel(motion: Motion) -> Floats:
    """Return the base's forward, leftward and upward speed and its rate of turn, per step."""
    qpos = motion.qpos
    if len(qpos) < 2:
        return np.zeros((1, 4))
    yaw = np.unwrap(heading(qpos))
    step = np.diff(qpos[:, :3], axis=0)
    level = (step[:, 0] + 1j * step[:, 1]) * np.exp(-1j * yaw[:-1])
    return np.column_stack([level.real, level.imag, step[:, 2], np.diff(yaw)]) / DT
