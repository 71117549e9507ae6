"""Mirror images in the x-z plane. The E1 is symmetric, so each motion gives a second one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocap2e1.motion import AnyMotion
from mocap2e1.robot.names import JOINT_NAMES, LINK_NAMES, other_side
from mocap2e1.terrain import SCAN_GRID, Terrain
from mocap2e1.units import Floats, Ints


@dataclass(frozen=True, eq=False)
class Reflection:
    """What a mirror does to a row of values: its image is `row[columns] * signs`.

    `a + b` is that of two rows end to end, `a * 3` that of three alike, and `a @ b` that of a
    table, flattened, whose rows follow `a` and whose columns follow `b`.
    """

    columns: Ints
    signs: Floats

    @classmethod
    def of_signs(cls, *signs: float) -> "Reflection":
        return cls(np.arange(len(signs)), np.array(signs, float))

    @classmethod
    def of_names(cls, names: Sequence[str]) -> "Reflection":
        """Exchange the values whose names differ only in their side."""
        return cls(np.array([names.index(other_side(name)) for name in names]), np.ones(len(names)))

    @classmethod
    def of_grid(cls, points: Floats) -> "Reflection":
        """Exchange the values at (N, 2) points that lie opposite each other."""
        gaps = np.abs(points[:, None] - points * [1, -1]).sum(-1)
        return cls(gaps.argmin(axis=1), np.ones(len(points)))

    def __len__(self) -> int:
        return len(self.columns)

    def __add__(self, other: "Reflection") -> "Reflection":
        columns = np.r_[self.columns, len(self) + other.columns]
        return Reflection(columns, np.r_[self.signs, other.signs])

    def __mul__(self, count: int) -> "Reflection":
        return Reflection.of_signs(*[1] * count) @ self

    def __matmul__(self, other: "Reflection") -> "Reflection":
        columns = np.add.outer(self.columns * len(other), other.columns)
        return Reflection(columns.ravel(), np.outer(self.signs, other.signs).ravel())

    def __call__(self, rows: Floats) -> Floats:
        """Return the images of (N, ...) rows."""
        return (rows.reshape(len(rows), -1)[:, self.columns] * self.signs).reshape(rows.shape)


SCALAR, PAIR = Reflection.of_signs(1), Reflection.of_names(("l_", "r_"))
VECTOR, SPIN = Reflection.of_signs(1, -1, 1), Reflection.of_signs(-1, 1, -1)
QUATERNION = SCALAR + SPIN
LINKS = Reflection.of_names(LINK_NAMES)
JOINTS = Reflection(
    Reflection.of_names(JOINT_NAMES).columns,
    np.array([-1.0 if "yaw" in name or "roll" in name else 1.0 for name in JOINT_NAMES]),
)

_FIELDS = {
    "qpos": VECTOR + QUATERNION + JOINTS,
    "qvel": VECTOR + SPIN + JOINTS,
    "ctrl": JOINTS,
    "torque": JOINTS,
    "link_pos": LINKS @ VECTOR,
    "link_quat": LINKS @ QUATERNION,
    "link_lin_vel": LINKS @ VECTOR,
    "link_ang_vel": LINKS @ SPIN,
    "contact_force": LINKS @ VECTOR,
    "height_scan": Reflection.of_grid(SCAN_GRID),
}


def mirrored(terrain: Terrain, motion: AnyMotion) -> tuple[Terrain, AnyMotion]:
    """Return a terrain and a motion on it, labels included, with left and right exchanged."""
    arrays = {name: _FIELDS[name](array) for name, array in motion.arrays().items()}
    return terrain.transformed(np.diag([1.0, -1.0, 1.0, 1.0])), type(motion)(**arrays)
