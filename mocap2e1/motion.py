"""Motions of the E1: kinematic ones, and rollouts that a simulation produced."""

from dataclasses import dataclass, fields, replace
from typing import Self, TypeVar

import numpy as np

from mocap2e1.units import DT, Floats


def heading(qpos: Floats) -> Floats:
    """Return the (...) twists of (..., 30) poses about the vertical: sound even when face down."""
    return 2 * np.arctan2(qpos[..., 6], qpos[..., 3])


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses at 50 Hz, in MuJoCo's layout. Every field has one row per frame."""

    qpos: Floats  # (T, 30): base position, base quaternion wxyz, `JOINT_NAMES`

    def __len__(self) -> int:
        return len(self.qpos)

    def __getitem__(self, frames: slice) -> Self:
        return type(self)(**{name: array[frames] for name, array in self.arrays().items()})

    @property
    def duration(self) -> float:
        return (len(self) - 1) * DT

    def arrays(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def shifted(self, shift: Floats) -> Self:
        """Return this motion moved by a (3,) vector."""
        qpos = self.qpos.copy()
        qpos[:, :3] += shift
        return replace(self, qpos=qpos)


@dataclass(frozen=True, eq=False)
class Rollout(Motion):
    """A simulated motion with its labels. Holding `ctrl[t]` from frame t gives frame t + 1.

    Torques and contact forces are those of the physics step that led to the frame. Frame 0, which
    no step led to, repeats frame 1's.
    """

    qvel: Floats  # (T, 29): base linear in world axes, base angular in base axes, joints
    ctrl: Floats  # (T, 23): joint position targets
    torque: Floats  # (T, 23)
    link_pos: Floats  # (T, 25, 3): origins of `LINK_NAMES`, world
    link_quat: Floats  # (T, 25, 4)
    link_lin_vel: Floats  # (T, 25, 3): of the origins, world axes
    link_ang_vel: Floats  # (T, 25, 3): world axes
    contact_force: Floats  # (T, 25, 3): from the terrain on each link, world axes
    height_scan: Floats  # (T, 231): terrain height above the base's, on `SCAN_GRID`

    def shifted(self, shift: Floats) -> Self:
        return replace(super().shifted(shift), link_pos=self.link_pos + shift)


AnyMotion = TypeVar("AnyMotion", bound=Motion)
