"""Many E1s in MuJoCo Warp. No array goes to the host within a step."""

from collections.abc import Callable

import mujoco_warp as mjw
import torch
import warp as wp
from torch import Tensor

from mocap2e1.robot import Robot
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim.engine import FASTEST, LOOSE_TOLERANCE, SUBSTEPS, Engine, sensing_model
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.sim.warp import default_device
from mocap2e1.sim.warp.depth import WarpCamera
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats

_CONTACTS, _CONSTRAINTS = 24, 160  # of room, for each robot
_ITERATIONS = 12  # of the solver. All robots wait for the slowest
_OWN_FIELDS = (  # those that `randomise` sets, and those that follow from them
    *("geom_friction", "body_mass", "body_inertia", "actuator_gainprm", "actuator_biasprm"),
    *("body_subtreemass", "body_invweight0", "dof_invweight0", "actuator_acc0"),
)


class WarpSimulation(Engine):
    """Runs on torch's default device, in single precision. Every robot takes the short step."""

    def __init__(self, robot: Robot, terrain: Terrain, size: int) -> None:
        super().__init__(robot, terrain, size)
        self._model = sensing_model(robot, terrain)
        self._device, options = default_device(), self._model.opt
        options.tolerance, options.iterations = LOOSE_TOLERANCE, _ITERATIONS
        # Its general search for contacts is for shapes near the origin. Boxes have their own.
        options.disableflags |= mjw.DisableBit.NATIVECCD
        with wp.ScopedDevice(self._device):
            self._m = mjw.put_model(self._model, dict.fromkeys(_OWN_FIELDS, size))
            self._m.opt.warn_overflow = 0  # it would print a line for each robot and step
            self._d = mjw.make_data(self._model, size, nconmax=_CONTACTS, njmax=_CONSTRAINTS)
        self._qpos, self._qvel = self._view("qpos"), self._view("qvel")
        self._standing = as_tensor(standing_pose(robot))
        self._camera = WarpCamera(robot, terrain, self._m, self._d)
        self._substep = self._launcher(mjw.step)
        self._locate = self._launcher(mjw.kinematics, mjw.com_pos, mjw.com_vel)
        self._qpos[:], self._qvel[:] = self._standing, 0
        self.state = self._read(forces=torch.zeros(size, dtype=torch.bool))

    def place(self, ids: Tensor, qpos: Tensor, qvel: Tensor) -> None:
        self._qpos[ids], self._qvel[ids] = qpos, qvel
        self._qpos[ids, 3:7] = torch.nn.functional.normalize(qpos[:, 3:7], dim=1)
        self.state.put(ids, self._read(torch.zeros(self.size, dtype=torch.bool)).rows(ids))

    def step(self, targets: Tensor, base_wrench: Tensor | None = None) -> Tensor:
        self._view("ctrl")[:] = targets
        self._view("xfrc_applied")[:, 1] = 0 if base_wrench is None else base_wrench
        torques, speeds = [], [self._qvel[:, 6:].clone()]
        for _ in range(SUBSTEPS):
            self._substep()
            torques.append(self._view("actuator_force").clone())
            speeds.append(self._qvel[:, 6:].clone())
        self.overdrive = self._overdrive(torch.stack(torques, dim=1), torch.stack(speeds, dim=1))
        broken = ~(self._qvel.abs() < FASTEST).all(dim=1)
        self.breakdowns += int(broken.sum())
        self._qpos[broken], self._qvel[broken] = self._standing, 0
        self.state = self._read(forces=~broken)
        return broken

    def pictures(self, ids: Tensor, errors: Tensor) -> Tensor:
        return self._camera.pictures(ids, self._qpos[ids], errors)

    def set_substeps(self, substeps: Tensor) -> None:
        """All robots step together, so each keeps the exported scene's step."""

    def _set_fields(self, ids: Tensor, fields: dict[str, Floats]) -> None:
        for name, rows in fields.items():
            wp.to_torch(getattr(self._m, name))[ids] = as_tensor(rows)
        with wp.ScopedDevice(self._device):
            mjw.set_const(self._m, self._d)

    def _push(self, change: Tensor) -> None:
        self._qvel[:, :2] += change

    def _view(self, name: str) -> Tensor:
        return wp.to_torch(getattr(self._d, name))

    def _read(self, forces: Tensor) -> State:
        """Return the state, with torques and contact forces for the robots that are flagged."""
        self._locate()
        pos, (spin, drift) = self._view("xpos")[:, 1:], self._view("cvel")[:, 1:].chunk(2, dim=-1)
        arms = pos - self._view("subtree_com")[:, 1:2]  # the point whose velocity `drift` is
        return State(
            qpos=self._qpos.clone(),
            qvel=self._qvel.clone(),
            link_pos=pos.clone(),
            link_quat=self._view("xquat")[:, 1:].clone(),
            link_lin_vel=drift + spin.cross(arms, dim=-1),
            link_ang_vel=spin.clone(),
            torque=self._view("actuator_force").where(forces[:, None], 0),
            contact_force=self._view("sensordata").where(forces[:, None], 0).view_as(pos),
        )

    def _launcher(self, *stages: Callable[[mjw.Model, mjw.Data], None]) -> Callable[[], None]:
        """Return a function that runs the stages: on a GPU, as one recorded graph."""

        def launch() -> None:
            with wp.ScopedDevice(self._device):
                for stage in stages:
                    stage(self._m, self._d)

        if not self._device.is_cuda:
            return launch
        launch()  # compiles the kernels, which a recording cannot
        with wp.ScopedCapture(self._device) as recording:
            launch()
        return lambda: wp.capture_launch(recording.graph)
