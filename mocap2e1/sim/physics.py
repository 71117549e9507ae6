"""Many E1s in MuJoCo, stepped together on every core."""

import os
from dataclasses import replace
from functools import cached_property

import mujoco
import numpy as np
import torch
from mjbatch import Batch
from torch import Tensor

from mocap2e1.learning import team
from mocap2e1.robot import Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.depth import DepthCamera
from mocap2e1.sim.engine import FASTEST, LOOSE_TOLERANCE, SUBSTEPS, Engine, sensing_model
from mocap2e1.sim.nearby import NearbyBoxes
from mocap2e1.sim.state import State, as_array, as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Floats, Ints

_QUICKER = mujoco.mjtDisableBit.mjDSBL_WARMSTART.value | mujoco.mjtDisableBit.mjDSBL_ISLAND.value


def core_count() -> int:
    """Return how many cores this process may use. A team's members share them out."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((cores or 1) // team.size_here(), 1)


class Simulation(Engine):
    """Runs the scene exactly as it is exported, so its rollouts replay in stock MuJoCo."""

    def __init__(self, robot: Robot, terrain: Terrain, size: int) -> None:
        super().__init__(robot, terrain, size)
        self._nearby = NearbyBoxes(terrain, size)
        self._model = sensing_model(robot, self._nearby.stand_in)
        self._batch = Batch(self._model, size, core_count())
        self.qpos, self.qvel, self.ctrl = map(self._batch.bind, ("qpos", "qvel", "ctrl"))
        self._time = self._batch.bind("time")
        self._wrench = self._batch.bind("xfrc_applied")[:, 1]
        self._torque = self._batch.bind("actuator_force")
        self._contact_force = self._batch.bind("sensordata").reshape(size, -1, 3)
        self.qpos[:] = standing_pose(robot)
        self.state = State.at(robot, self.qpos, self.qvel)
        self._kp, self._kd = robot.gains.T.astype(np.float32)
        self.substeps = np.full(size, SUBSTEPS)
        self.running = np.ones(size, bool)  # the others are frozen, and cost nothing

    def set_fine_share(self, share: float) -> None:
        super().set_fine_share(share)
        for option in ("tolerance", "disableflags"):
            self._batch.expand(option)[self.substeps == SUBSTEPS] = getattr(self._model.opt, option)

    def set_substeps(self, substeps: Tensor) -> None:
        """The looser solver also starts warm, and has no islands."""
        self.substeps = as_array(substeps)
        self._batch.expand("timestep")[:] = DT / self.substeps
        self._batch.expand("tolerance")[:] = LOOSE_TOLERANCE
        self._batch.expand("disableflags")[:] = self._model.opt.disableflags ^ _QUICKER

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
        rows, pose = as_array(ids), as_array(qpos).astype(float)
        pose[:, 3:7] /= np.linalg.norm(pose[:, 3:7], axis=1, keepdims=True)
        self.qpos[rows], self.qvel[rows] = pose, as_array(qvel)
        self.state.put(ids, State.at(self.robot, pose, self.qvel[rows]))

    def step(self, targets: Tensor, base_wrench: Tensor | None = None) -> Tensor:
        self.ctrl[:] = as_array(targets)
        self._wrench[:] = 0 if base_wrench is None else as_array(base_wrench)
        self._nearby.fill(self._batch, self.qpos[:, :2])
        self._time[:] = 1  # MuJoCo answers a non-finite or huge value by restarting from time 0
        for substeps in np.unique(self.substeps[self.running]).tolist():
            ids = np.flatnonzero((self.substeps == substeps) & self.running)
            self.overdrive[torch.as_tensor(ids)] = self._advance(ids, substeps)
        broken = (self._time < 1) | ~(np.abs(self.qvel).max(axis=1) < FASTEST)
        if broken.any():
            self.breakdowns += int(broken.sum())
            self.qpos[broken] = standing_pose(self.robot)
            self.qvel[broken] = self._torque[broken] = self._contact_force[broken] = 0
        self.state = State.at(self.robot, self.qpos, self.qvel)._replace(
            torque=as_tensor(self._torque), contact_force=as_tensor(self._contact_force)
        )
        return torch.as_tensor(broken)

    def pictures(self, ids: Tensor, errors: Tensor) -> Tensor:
        seen_from = (self.state.link_pos[ids], self.state.link_quat[ids], errors.double())
        return torch.as_tensor(self._camera.pictures(*map(as_array, seen_from)))

    @cached_property
    def _camera(self) -> DepthCamera:
        return DepthCamera(self.robot, self.terrain)

    def _set_fields(self, ids: Tensor, fields: dict[str, Floats]) -> None:
        for name, rows in fields.items():
            self._batch.expand(name)[as_array(ids)] = rows
        self._batch.set_const(as_array(ids))

    def _push(self, change: Tensor) -> None:
        self.qvel[:, :2] += as_array(change)

    def _advance(self, ids: Ints, substeps: int) -> Tensor:
        """Step some robots, and return their overdrive."""
        states = np.empty((len(ids), substeps, self._batch.nstate))
        before = np.hstack([self.qpos[ids], self.qvel[ids]])[:, None]
        self._batch.step(ids, substeps, states)
        states = np.hstack([before, states[..., 1 : 1 + before.shape[-1]]], dtype=np.float32)
        angle, speed = states[:, :-1, 7:30], states[..., 36:]
        drive = self._kp * (self.ctrl[ids, None] - angle) - self._kd * speed[:, :-1]
        return self._overdrive(as_tensor(drive), as_tensor(speed))
