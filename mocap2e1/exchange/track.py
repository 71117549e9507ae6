"""A motion on its way out: at another tool's rate, with whatever its files hold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import LinkStates, link_states, velocities
from mocap2e1.robot.names import TORSO, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS, Floats

XYZW = [1, 2, 3, 0]
"""Picks x, y, z and w from one of our quaternions."""


@dataclass(frozen=True, eq=False)
class Track:
    """States in MuJoCo's layout, as in a `Rollout`."""

    robot: Robot
    terrain: Terrain
    qpos: Floats
    qvel: Floats
    fps: int

    @classmethod
    def of(cls, robot: Robot, terrain: Terrain, motion: Motion, fps: int) -> Self:
        """Take a rollout's simulated velocities, or else central differences."""
        qvel = motion.qvel if isinstance(motion, Rollout) else velocities(motion.qpos)
        qpos = resampled_poses(motion.qpos, FPS, fps)
        return cls(robot, terrain, qpos, _resampled(qvel, FPS, fps), fps)

    @property
    def base_rotation(self) -> Rotation:
        return Rotation.from_quat(self.qpos[:, 3:7], scalar_first=True)

    def bodies(self, names: tuple[str, ...], *, at_com: bool = False) -> LinkStates:
        """Return these links' states. `at_com` takes linear velocity at the centres of mass."""
        states = self._links
        if at_com:
            states = states._replace(lin_vel=self._com_velocities(merge_torso=TORSO not in names))
        return LinkStates(*(array[:, link_ids(*names)] for array in states))

    @cached_property
    def _links(self) -> LinkStates:
        return link_states(self.robot, self.qpos, self.qvel)

    def _com_velocities(self, *, merge_torso: bool) -> Floats:
        links, states = self.robot.links, self._links
        arms = Rotation.from_quat(states.quat, scalar_first=True).apply([k.com for k in links])
        speeds = states.lin_vel + np.cross(states.ang_vel, arms)
        if merge_torso:
            pair = link_ids("waist_yaw_link", TORSO)
            masses = [links[index].mass for index in pair]
            speeds[:, pair[0]] = np.average(speeds[:, pair], axis=1, weights=masses)
        return speeds


def resampled_poses(qpos: Floats, rate: float, new_rate: float) -> Floats:
    """Return (T, 30) poses at another rate, with unit quaternions that never change sign."""
    qpos = qpos.copy()
    flips = np.sum(qpos[1:, 3:7] * qpos[:-1, 3:7], axis=1) < 0
    qpos[1:, 3:7] *= np.where(np.cumsum(flips) % 2, -1, 1)[:, None]
    qpos = _resampled(qpos, rate, new_rate)
    qpos[:, 3:7] /= np.linalg.norm(qpos[:, 3:7], axis=1, keepdims=True)
    return qpos


def _resampled(values: Floats, rate: float, new_rate: float) -> Floats:
    """Interpolate smoothly and without overshoot, so that joints stay within their ranges."""
    if rate == new_rate or len(values) < 2:
        return values
    times = np.arange(len(values)) / rate
    count = int(times[-1] * new_rate + 1e-3) + 1
    return PchipInterpolator(times, values)(np.minimum(np.arange(count) / new_rate, times[-1]))
