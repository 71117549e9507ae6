"""Where the links are and how they move, for whole batches of states at once."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from mocap2e1.robot.description import Robot, rpy_to_quat
from mocap2e1.robot.names import LINK_NAMES
from mocap2e1.units import DT, Floats, Ints, Vec3

_Quat = tuple[float, float, float, float]


class LinkStates(NamedTuple):
    """Link origins and axes in the world, each (N, 25, 3 or 4)."""

    pos: Floats
    quat: Floats
    lin_vel: Floats
    ang_vel: Floats


def link_states(robot: Robot, qpos: Floats, qvel: Floats | None = None) -> LinkStates:
    """Return the link states for (N, 30) poses and (N, 29) velocities, which default to rest."""
    qpos = np.ascontiguousarray(qpos, np.float64)
    qvel = np.zeros((len(qpos), 29)) if qvel is None else np.ascontiguousarray(qvel, np.float64)
    states = LinkStates(*(np.empty((len(qpos), len(LINK_NAMES), n)) for n in (3, 4, 3, 3)))
    _walk_tree(*_tree(robot), qpos, qvel, *states)
    return states


def velocities(qpos: Floats) -> Floats:
    """Return (T, 29) central-difference velocities of a 50 Hz motion, in MuJoCo's layout."""
    frames = np.arange(len(qpos))
    before, after = np.maximum(frames - 1, 0), np.minimum(frames + 1, len(qpos) - 1)
    a, b = qpos[before], qpos[after]
    cos = np.sum(a[:, 3:7] * b[:, 3:7], axis=1, keepdims=True)
    axis = a[:, 3:4] * b[:, 4:7] - b[:, 3:4] * a[:, 4:7] - np.cross(a[:, 4:7], b[:, 4:7])
    sin = np.maximum(np.linalg.norm(axis, axis=1, keepdims=True), 1e-12)
    turn = axis / sin * 2 * np.arctan2(sin, np.abs(cos)) * np.copysign(1, cos)
    change = np.hstack([b[:, :3] - a[:, :3], turn, b[:, 7:] - a[:, 7:]])
    return change / (np.maximum(after - before, 1) * DT)[:, None]


@lru_cache(maxsize=4)
def _tree(robot: Robot) -> tuple[Ints, Floats, Floats, Floats]:
    """Return each link's parent, position, rotation and joint axis (zero if it is welded)."""
    return (
        np.array([LINK_NAMES.index(link.parent or link.name) for link in robot.links]),
        np.array([link.position for link in robot.links]),
        np.array([rpy_to_quat(link.rpy) for link in robot.links]),
        np.array([link.joint.axis if link.joint else (0.0, 0.0, 0.0) for link in robot.links]),
    )


@njit(cache=True, inline="always")
def _vec(a: Floats) -> Vec3:
    return a[0], a[1], a[2]


@njit(cache=True, inline="always")
def _quat(a: Floats) -> _Quat:
    return a[0], a[1], a[2], a[3]


@njit(cache=True)
def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True)
def _multiply(a: _Quat, b: _Quat) -> _Quat:
    return (
        a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
        a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
        a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
        a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
    )


@njit(cache=True)
def _rotate(q: _Quat, v: Vec3) -> Vec3:
    t = _cross(q[1:], v)
    u = _cross(q[1:], t)
    return (
        v[0] + 2 * (q[0] * t[0] + u[0]),
        v[1] + 2 * (q[0] * t[1] + u[1]),
        v[2] + 2 * (q[0] * t[2] + u[2]),
    )


@njit(cache=True, nogil=True)
def _walk_tree(
    parents: Ints,
    offsets: Floats,
    turns: Floats,
    axes: Floats,
    qpos: Floats,
    qvel: Floats,
    pos: Floats,
    quat: Floats,
    lin_vel: Floats,
    ang_vel: Floats,
) -> None:
    for n in range(len(qpos)):
        spin = _rotate(_quat(qpos[n, 3:]), _vec(qvel[n, 3:]))
        for k in range(3):
            pos[n, 0, k], lin_vel[n, 0, k], ang_vel[n, 0, k] = qpos[n, k], qvel[n, k], spin[k]
        for k in range(4):
            quat[n, 0, k] = qpos[n, 3 + k]
        joint = 0
        for link in range(1, len(parents)):
            parent, (x, y, z) = parents[link], _vec(axes[link])
            angle = speed = 0.0
            if x or y or z:
                angle, speed = qpos[n, 7 + joint], qvel[n, 6 + joint]
                joint += 1
            sin, cos = np.sin(angle / 2), np.cos(angle / 2)
            above = _quat(quat[n, parent])
            q = _multiply(_multiply(above, _quat(turns[link])), (cos, x * sin, y * sin, z * sin))
            arm, axis = _rotate(above, _vec(offsets[link])), _rotate(q, (x, y, z))
            sweep = _cross(_vec(ang_vel[n, parent]), arm)
            for k in range(3):
                pos[n, link, k] = pos[n, parent, k] + arm[k]
                lin_vel[n, link, k] = lin_vel[n, parent, k] + sweep[k]
                ang_vel[n, link, k] = ang_vel[n, parent, k] + speed * axis[k]
            for k in range(4):
                quat[n, link, k] = q[k]
