"""The normal equations of one Gauss-Newton step over many frames at once."""

import numpy as np
from numpy.typing import ArrayLike

from mocap2e1.measures.collisions import TERRAIN
from mocap2e1.retarget import kernels
from mocap2e1.retarget.model import DOFS, drives, kinematics
from mocap2e1.retarget.vectors import cross, quat_product, unit
from mocap2e1.robot import Robot
from mocap2e1.units import Floats, Ints


def pushing(points: Floats, directions: Floats) -> Floats:
    """Return the (..., 6) wrenches that measure how far points move along directions."""
    points, directions = np.broadcast_arrays(points, directions)
    return np.concatenate([directions, cross(points, directions)], axis=-1)


def turning(axes: Floats) -> Floats:
    """Return the (..., 6) wrenches that measure how far a link turns about axes."""
    return np.concatenate([np.zeros_like(axes), axes], axis=-1)


def changes(qpos: Floats) -> Floats:
    """Return the (T - 1, 29) steps that lead from each pose to the next."""
    turn = 2 * quat_product(qpos[:-1, 3:7] * [1, -1, -1, -1], qpos[1:, 3:7])[:, 1:]
    return np.hstack([np.diff(qpos[:, :3], axis=0), turn, np.diff(qpos[:, 7:], axis=0)])


def stepped(qpos: Floats, steps: Floats) -> Floats:
    """Return (T, 30) poses moved by (T, 29) steps."""
    turn = np.insert(steps[:, 3:6] / 2, 0, 1, axis=1)
    quats = unit(quat_product(qpos[:, 3:7], turn))
    return np.hstack([qpos[:, :3] + steps[:, :3], quats, qpos[:, 7:] + steps[:, 6:]])


class Equations:
    """Sums weighted, linearised residuals, and finds the steps that leave the least squared sum.

    `frames` are those of the clip that take part, in order but with gaps; a "row" counts within
    them. Residuals come already multiplied by their weights.
    """

    def __init__(self, robot: Robot, frames: Ints, qpos: Floats) -> None:
        self.frames, self.qpos = frames, qpos
        self.kinematics = kinematics(robot, qpos)
        self.linked = np.diff(frames) == 1  # (N - 1,): whether the next row is the next frame
        self._drives = drives(robot)
        self._hessian, self._next = np.zeros((2, len(frames), DOFS, DOFS))
        self._gradient = np.zeros((len(frames), DOFS))
        self._bands = np.zeros((3, len(frames), DOFS))  # diagonals of the blocks 0, 1, 2 frames on

    def add_link(
        self,
        rows: Ints,
        link: ArrayLike,
        wrenches: Floats,
        errors: Floats,
        other: ArrayLike = TERRAIN,
    ) -> None:
        """Add (M, K) errors that grow as links move against `other` along (M, K, 6) wrenches."""
        columns = np.empty((3, *errors.shape), np.int64)
        for column, values in zip(columns, (rows, link, other), strict=True):
            column.T[:] = values
        kernels.add_rows(
            self._hessian,
            self._gradient,
            self.kinematics.jacobian,
            self._drives,
            *columns.reshape(3, -1),
            np.ascontiguousarray(wrenches).reshape(-1, 6),
            errors.ravel(),
        )

    def add_slip(self, rows: Ints, link: int, here: Floats, after: Floats, errors: Floats) -> None:
        """Add (M, K) errors in how a link moves from some rows to the next, along wrenches."""
        self.add_link(rows, link, here, -errors)
        self.add_link(rows + 1, link, after, errors)
        jacobian, moved = self.kinematics.jacobian, self._drives[link]
        self._next[rows] -= (here @ jacobian[rows] * moved).mT @ (
            after @ jacobian[rows + 1] * moved
        )

    def add_dense(self, jacobians: Floats, errors: Floats) -> None:
        """Add (N, K) errors with their (N, K, 29) Jacobians."""
        self._hessian += np.ascontiguousarray(jacobians.mT) @ jacobians
        self._gradient += np.einsum("nki,nk->ni", jacobians, errors)

    def add_stencil(self, taps: tuple[int, ...], weights: Floats, errors: Floats) -> None:
        """Add errors in sums over neighbouring rows of each coordinate; (1, -2, 1) is a second
        difference. Both arrays are (N + 1 - len(taps), 29), and these errors come unweighted.
        """
        stiffness, count = weights**2, len(errors)
        for first, tap in enumerate(taps):
            self._gradient[first : first + count] += tap * stiffness * errors
            for band, other in enumerate(taps[first:]):
                self._bands[band, first : first + count] += tap * other * stiffness

    def solve(self) -> Floats:
        """Return the (N, 29) steps. This uses the equations up."""
        np.einsum("nii->ni", self._hessian)[:] += self._bands[0]
        np.einsum("nii->ni", self._next)[:] += self._bands[1]
        steps = -self._gradient
        kernels.solve_chain(self._hessian, self._next, self._bands[2], steps)
        return steps
