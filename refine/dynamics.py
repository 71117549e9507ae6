"""The torques that a kinematic motion would take, so that a tracker starts near them."""

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls

from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import velocities
from mocap2e1.robot.names import TRUNK, link_ids
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Floats

_TOUCH = 0.015  # m; a shape this near to the terrain may lean on it
_CONE = np.array([[1, 0.7, 0], [1, -0.7, 0], [1, 0, 0.7], [1, 0, -0.7]])  # in a contact's axes
_BASE_SCALE = np.array([100, 100, 100, 25, 25, 25])  # N, then Nm, that count as a motor's all
_LEAST_FORCE = 1 / 2000  # 1/N; spreads a load over the contacts that could bear it
_SMOOTHING = 0.6  # frames
_TRUNK = {link + 1 for link in link_ids(*TRUNK)}  # bodies that may bear nothing


def needed_torques(robot: Robot, terrain: Terrain, qpos: Floats) -> Floats:
    """Return (T, 23) torques within the motors' limits, by inverse dynamics.

    The contact forces are those that best carry the base with little torque. What they cannot
    explain, such as a flight that is too long, is left to the tracker.
    """
    model = scene_model(robot, terrain)
    model.geom_margin[model.geom_bodyid == 0] = _TOUCH
    data, demand = mujoco.MjData(model), np.empty(model.nv)
    qvel, effort = velocities(qpos), robot.effort
    qacc = gaussian_filter1d(np.gradient(qvel, DT, axis=0), _SMOOTHING, axis=0, mode="nearest")
    weights = 1 / np.r_[_BASE_SCALE, 3 * effort]
    torques = np.empty((len(qpos), model.nu))
    for t in range(len(qpos)):
        data.qpos, data.qvel, data.qacc = qpos[t], qvel[t], qacc[t]
        for stage in (
            mujoco.mj_kinematics,
            mujoco.mj_comPos,
            mujoco.mj_comVel,
            mujoco.mj_collision,
        ):
            stage(model, data)
        mujoco.mj_rne(model, data, 1, demand)
        demand += model.dof_armature * qacc[t]
        if len(pushes := _unit_pushes(model, data)):
            system = np.concatenate([(pushes * weights).T, _LEAST_FORCE * np.eye(len(pushes))])
            wanted = np.concatenate([demand * weights, np.zeros(len(pushes))])
            demand -= nnls(system, wanted)[0] @ pushes
        torques[t] = demand[6:]
    return gaussian_filter1d(torques.clip(-effort, effort), _SMOOTHING, axis=0, mode="nearest")


def _unit_pushes(model: mujoco.MjModel, data: mujoco.MjData) -> Floats:
    """Return the (K, 29) generalised forces of a newton along each friction cone's edges."""
    contacts = data.contact
    pairs, points = model.geom_bodyid[contacts.geom].tolist(), contacts.pos
    bearing = [k for k, pair in enumerate(pairs) if min(pair) == 0 and max(pair) not in _TRUNK]
    jacobians = np.empty((len(bearing), 3, model.nv))
    for k, jacobian in zip(bearing, jacobians, strict=True):
        mujoco.mj_jac(model, data, jacobian, None, points[k], max(pairs[k]))
        if pairs[k][0]:  # the contact's normal then points into the terrain
            jacobian *= -1
    return (_CONE @ contacts.frame[bearing].reshape(-1, 3, 3) @ jacobians).reshape(-1, model.nv)
