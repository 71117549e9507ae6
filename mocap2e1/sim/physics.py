"""Many E1s in MuJoCo, stepped together on every core."""

import os
from dataclasses import dataclass, replace

import mujoco
import numpy as np
import torch
from mjbatch import Batch
from torch import Tensor

from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.scene import TIMESTEP, scene_xml
from mocap2e1.sim.nearby import NearbyBoxes
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Ints

_FINE_SUBSTEPS, _COARSE_SUBSTEPS = round(DT / TIMESTEP), 2
_QUICKER = mujoco.mjtDisableBit.mjDSBL_WARMSTART.value | mujoco.mjtDisableBit.mjDSBL_ISLAND.value
_PUSH_SPEED = 0.12  # m/s, standard deviation


@dataclass(frozen=True)
class Variation:
    """How far a randomised robot may be from the nominal one."""

    friction: tuple[float, float] = (0.6, 1.2)
    mass: float = 0.1  # share of each link's
    gains: float = 0.1  # share of each motor's


def core_count() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Simulation:
    """Robots that share one terrain and do not meet. `state` always matches the physics.

    `fine_share` of them run the scene exactly as it is exported. The rest take steps twice as
    long with a looser solver, which costs half and is good enough to learn from.
    """

    def __init__(self, robot: Robot, terrain: Terrain, size: int, fine_share: float = 1.0) -> None:
        self.robot, self.terrain, self.size = robot, terrain, size
        self._nearby = NearbyBoxes(terrain, size)
        self._model = _with_contact_sensors(scene_xml(robot, self._nearby.stand_in))
        self._batch = Batch(self._model, size, core_count())
        self.qpos, self.qvel, self.ctrl = map(self._batch.bind, ("qpos", "qvel", "ctrl"))
        self._time = self._batch.bind("time")
        self._wrench = self._batch.bind("xfrc_applied")[:, 1]
        self._torque = self._batch.bind("actuator_force")
        self._contact_force = self._batch.bind("sensordata").reshape(size, -1, 3)
        self.qpos[:] = standing_pose(robot)
        self.state = State.at(robot, self.qpos, self.qvel)
        self.breakdowns = 0
        self.overdrive = np.zeros(size, np.float32)  # of the last step, as a share of the limit
        (self._kp, self._kd), self._velocity = robot.gains.T, robot.velocity
        self.running = np.ones(size, bool)  # the others are frozen, and cost nothing
        self.set_fine_share(fine_share)

    def set_fine_share(self, share: float) -> None:
        self.set_fine(np.arange(self.size) < round(share * self.size))
        for option in ("tolerance", "disableflags"):
            self._batch.expand(option)[self.fine] = getattr(self._model.opt, option)

    def set_fine(self, fine: Bools) -> None:
        """Choose who takes the short step. All get a looser solver, warm and without islands."""
        self.fine = fine
        self._batch.expand("timestep")[:] = np.where(fine, TIMESTEP, DT / _COARSE_SUBSTEPS)
        self._batch.expand("tolerance")[:] = 1e-3
        self._batch.expand("disableflags")[:] = self._model.opt.disableflags ^ _QUICKER

    def randomise(self, ids: Tensor, variation: Variation) -> None:
        """Give some robots their own friction, masses and gains."""
        rows, model, expand = ids.numpy(), self._model, self._batch.expand

        def uniform(low: float, high: float, width: int) -> np.ndarray:
            return torch.empty(len(ids), width).uniform_(low, high).numpy()

        expand("geom_friction")[rows, :, 0] = uniform(*variation.friction, 1)
        mass = uniform(1 - variation.mass, 1 + variation.mass, model.nbody)
        expand("body_mass")[rows] = model.body_mass * mass
        expand("body_inertia")[rows] = model.body_inertia * mass[..., None]
        gains = uniform(1 - variation.gains, 1 + variation.gains, model.nu)[..., None]
        expand("actuator_gainprm")[rows] = model.actuator_gainprm * gains
        expand("actuator_biasprm")[rows] = model.actuator_biasprm * gains
        self._batch.set_const(rows)

    def robot_in(self, index: int) -> Robot:
        """Return one robot as `randomise` left it, so that its motion can be replayed."""
        expand = self._batch.expand
        masses = expand("body_mass")[index, 1:].tolist()
        gains = iter((-expand("actuator_biasprm")[index, :, 1:3]).tolist())
        links = (
            replace(
                link,
                mass=mass,
                inertia=tuple(np.multiply(link.inertia, mass / link.mass).tolist()),
                joint=link.joint and replace(link.joint, gains=tuple(next(gains))),
            )
            for link, mass in zip(self.robot.links, masses, strict=True)
        )
        friction = float(expand("geom_friction")[index, 0, 0])
        return replace(self.robot, links=tuple(links), friction=friction)

    def place(self, ids: Tensor, qpos: Tensor, qvel: Tensor) -> None:
        """Put some robots in new states."""
        rows = ids.numpy()
        pose = qpos.double().numpy().copy()
        pose[:, 3:7] /= np.linalg.norm(pose[:, 3:7], axis=1, keepdims=True)
        self.qpos[rows], self.qvel[rows] = pose, qvel.numpy()
        self.state.put(ids, State.at(self.robot, pose, self.qvel[rows]))

    def jostle(self, among: Bools | bool = True) -> None:
        """Push a few robots' bases sideways. Called every step, it reaches each every 2 s or so."""
        pushed = (torch.rand(self.size) < DT / 2).numpy() & among
        self.qvel[pushed, :2] += _PUSH_SPEED * torch.randn(int(pushed.sum()), 2).numpy()

    def step(self, targets: Tensor, base_wrench: Tensor | None = None) -> Tensor:
        """Hold (N, 23) joint targets, and a (N, 6) world force and torque, for one control step.

        Returns which robots' physics broke down. Their state is finite but means nothing.
        """
        self.ctrl[:] = targets.numpy()
        self._wrench[:] = 0 if base_wrench is None else base_wrench.numpy()
        self._nearby.fill(self._batch, self.qpos[:, :2])
        self._time[:] = 1  # MuJoCo answers a non-finite or huge value by restarting from time 0
        for group, substeps in ((self.fine, _FINE_SUBSTEPS), (~self.fine, _COARSE_SUBSTEPS)):
            if len(ids := np.flatnonzero(group & self.running)):
                self._advance(ids, substeps)
        broken = (self._time < 1) | ~(np.abs(self.qvel).max(axis=1) < 1e3)
        if broken.any():
            self.breakdowns += int(broken.sum())
            self.qpos[broken] = standing_pose(self.robot)
            self.qvel[broken] = self._torque[broken] = self._contact_force[broken] = 0
        self.state = State.at(self.robot, self.qpos, self.qvel)._replace(
            torque=as_tensor(self._torque), contact_force=as_tensor(self._contact_force)
        )
        return torch.from_numpy(broken)

    def _advance(self, ids: Ints, substeps: int) -> None:
        """Step, and note each joint's top speed under its motor's drive, between frames too."""
        states = np.empty((len(ids), substeps, self._batch.nstate))
        before = np.hstack([self.qpos[ids], self.qvel[ids]])[:, None]
        self._batch.step(ids, substeps, states)
        states = np.hstack([before, states[..., 1 : 1 + before.shape[-1]]], dtype=np.float32)
        angle, speed = states[:, :-1, 7:30], states[..., 36:]
        drive = self._kp * (self.ctrl[ids, None] - angle) - self._kd * speed[:, :-1]
        driven = np.sign(drive, dtype=np.float32)
        driven = np.maximum(driven * speed[:, :-1], driven * speed[:, 1:]).max(axis=1)
        self.overdrive[ids] = np.nan_to_num(driven / self._velocity).max(axis=1)


def _with_contact_sensors(xml: str) -> mujoco.MjModel:
    sensors = "".join(
        f'<contact body1="world" body2="{link}" data="force" reduce="netforce"/>'
        for link in LINK_NAMES
    )
    return mujoco.MjModel.from_xml_string(
        xml.replace("</mujoco>", f"<sensor>{sensors}</sensor></mujoco>")
    )
