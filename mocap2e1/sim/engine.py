"""What learning asks of a physics back end, and what all of them share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import mujoco
import torch
from torch import Tensor

from mocap2e1.measures.physical import driven_speed
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.scene import TIMESTEP, scene_xml
from mocap2e1.sim.state import State, as_array, as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Floats

SUBSTEPS = round(DT / TIMESTEP)  # physics steps in a control step, in the exported scene
COARSE_SUBSTEPS = 2  # which cost half, and are good enough to learn a walk from
FASTEST = 1e3  # m/s or rad/s, beyond which the physics has broken down
LOOSE_TOLERANCE = 1e-3  # of the solver, in practice

_PUSH_SPEED = 0.12  # m/s, standard deviation


@dataclass(frozen=True)
class Variation:
    """How far a randomised robot may be from the nominal one."""

    friction: tuple[float, float] = (0.6, 1.2)
    mass: float = 0.1  # share of each link's
    gains: float = 0.1  # share of each motor's


class Engine(ABC):
    """Robots that share one terrain and do not meet. They start standing at the origin.

    `state` always matches the physics. `overdrive` is each joint's top speed under its motor's
    drive in the last step, between frames too, as a share of its limit.
    """

    state: State
    _model: mujoco.MjModel

    def __init__(self, robot: Robot, terrain: Terrain, size: int) -> None:
        self.robot, self.terrain, self.size = robot, terrain, size
        self.breakdowns, self.overdrive = 0, torch.zeros(size, len(robot.velocity))
        self._speed_limits = as_tensor(robot.velocity)

    @abstractmethod
    def place(self, ids: Tensor, qpos: Tensor, qvel: Tensor) -> None:
        """Put some robots in new states."""

    @abstractmethod
    def step(self, targets: Tensor, base_wrench: Tensor | None = None) -> Tensor:
        """Hold (N, 23) joint targets, and a (N, 6) world force and torque, for one control step.

        Returns which robots' physics broke down. Their state is finite but means nothing.
        """

    @abstractmethod
    def pictures(self, ids: Tensor, errors: Tensor) -> Tensor:
        """Return some robots' depth pictures. (N, 6) `errors` move each camera, and turn it."""

    @abstractmethod
    def set_substeps(self, substeps: Tensor) -> None:
        """Ask for each robot's physics steps in a control step, and for a looser solver."""

    def set_fine_share(self, share: float) -> None:
        """Give some robots the exported scene's step, and the rest the coarse one."""
        fine = torch.arange(self.size) < round(share * self.size)
        self.set_substeps(torch.where(fine, SUBSTEPS, COARSE_SUBSTEPS))

    def randomise(self, ids: Tensor, variation: Variation) -> None:
        """Give some robots their own friction, masses and gains."""

        def uniform(low: float, high: float, width: int) -> Floats:
            return as_array(torch.empty(len(ids), width, 1).uniform_(low, high))

        model, friction = self._model, uniform(*variation.friction, 1)
        mass = uniform(1 - variation.mass, 1 + variation.mass, model.nbody)
        gains = uniform(1 - variation.gains, 1 + variation.gains, model.nu)
        fields = {
            "geom_friction": model.geom_friction * [0, 1, 1] + friction * [1, 0, 0],
            "body_mass": model.body_mass * mass[..., 0],
            "body_inertia": model.body_inertia * mass,
            "actuator_gainprm": model.actuator_gainprm * gains,
            "actuator_biasprm": model.actuator_biasprm * gains,
        }
        self._set_fields(ids, fields)

    def jostle(self, among: Tensor | bool = True) -> None:
        """Push a few robots' bases sideways. Called every step, it reaches each every 2 s or so."""
        pushed = (torch.rand(self.size) < DT / 2) & among
        self._push(_PUSH_SPEED * torch.randn(self.size, 2) * pushed[:, None])

    @abstractmethod
    def _set_fields(self, ids: Tensor, fields: dict[str, Floats]) -> None:
        """Give some robots their own rows of the model's fields."""

    @abstractmethod
    def _push(self, change: Tensor) -> None:
        """Add (N, 2) to the bases' velocities."""

    def _overdrive(self, torque: Tensor, speed: Tensor) -> Tensor:
        """Judge (N, S, 23) torques in S physics steps, by the (N, S + 1, 23) speeds around them."""
        driven = driven_speed(torque, speed[:, :-1]).maximum(driven_speed(torque, speed[:, 1:]))
        return (driven / self._speed_limits).amax(dim=1).nan_to_num()


def sensing_model(robot: Robot, terrain: Terrain) -> mujoco.MjModel:
    """Return the scene, with a sensor of the terrain's force on each link."""
    sensors = "".join(
        f'<contact body1="world" body2="{link}" data="force" reduce="netforce"/>'
        for link in LINK_NAMES
    )
    xml = scene_xml(robot, terrain).replace("</mujoco>", f"<sensor>{sensors}</sensor></mujoco>")
    return mujoco.MjModel.from_xml_string(xml)
