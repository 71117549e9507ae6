"""The normal equations of one Gauss-Newton step over many frames at once."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import solveh_banded

from mocap2e1.measures.collisions import TERRAIN
from mocap2e1.retarget.model import DOFS, drives, kinematics
from mocap2e1.retarget.vectors import cross, quat_product, unit
from mocap2e1.robot import Robot
from mocap2e1.units import Floats, Ints

_BANDS = 66
"""Frames couple up to two apart, which takes 59 bands. From 66, LAPACK works in faster blocks."""

_CACHED = 16  # rows whose Jacobians fit the processor's cache
_UPPER = np.triu(np.ones((DOFS, DOFS)))


def pushing(points: Floats, directions: Floats) -> Floats:
    """Return the (..., 6) wrenches that measure how far points move along directions."""
    moments = cross(points, directions)
    return np.concatenate([np.broadcast_to(directions, moments.shape), moments], axis=-1)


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

    `frames` are the N of the clip that take part, in order but with gaps; a "row" counts within
    them. Residuals come already multiplied by their weights, unless a method says otherwise.
    """

    def __init__(self, robot: Robot, frames: Ints, qpos: Floats) -> None:
        self.frames, self.qpos = frames, qpos
        self.kinematics = kinematics(robot, qpos)
        self.linked = np.diff(frames) == 1  # (N - 1,): whether the next row is the next frame
        self.gradient = np.zeros((len(frames), DOFS))  # of half the squared sum
        self.unmet = np.zeros(len(frames), bool)  # terms mark where a hard rule is broken
        self._drives = drives(robot)
        self._jacobians: list[Floats] = []
        self._changes: list[tuple[Floats, Floats]] = []  # these couple each row with the next
        self._diagonals = np.zeros((3, len(frames), DOFS))  # of the blocks 0, 1 and 2 rows on

    def jacobians(self, links: Ints, wrenches: Floats, rows: slice = slice(None)) -> Floats:
        """Return the (N, K, 29) Jacobians of the travel of K links along (N, K, 6) wrenches."""
        jacobians = wrenches @ self.kinematics.jacobian[rows]
        jacobians *= self._drives[links]
        return jacobians

    def add(self, jacobians: Floats, errors: Floats) -> None:
        """Add (N, K) errors with their (N, K, 29) Jacobians."""
        self._jacobians.append(jacobians)
        self.gradient += (errors[:, None] @ jacobians)[:, 0]

    def add_gaps(
        self,
        rows: Ints,
        links: Ints,
        wrenches: Floats,
        errors: Floats,
        others: Ints | int = TERRAIN,
    ) -> None:
        """Add (M,) errors in any rows, that grow as links leave others along (M, 6) wrenches."""
        order, slots = np.argsort(rows, kind="stable"), np.empty_like(rows)
        slots[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
        places = rows, slots
        table = np.zeros((len(self.frames), slots.max(initial=0) + 1, 7))
        table[places] = np.column_stack([wrenches, errors])
        jacobians = table[..., :6] @ self.kinematics.jacobian
        jacobians[places] *= self._drives[links] - self._drives[others]
        self.add(jacobians, table[..., 6])

    def add_change(self, before: Floats, after: Floats, errors: Floats) -> None:
        """Add (N - 1, K) errors in how much something grows from each row to the next.

        `before` and `after` are its (N - 1, K, 29) Jacobians in those two rows.
        """
        jacobians = np.zeros((len(self.frames), 2, *before.shape[1:]))
        jacobians[:-1, 0], jacobians[1:, 1] = before, after
        both = np.zeros(jacobians.shape[:3])
        both[:-1, 0], both[1:, 1] = -errors, errors
        self.add(jacobians.reshape(len(both), -1, DOFS), both.reshape(len(both), -1))
        self._changes.append((before, after))

    def add_stencil(
        self, taps: tuple[int, ...], weights: Floats, errors: Floats | float, first: int = 0
    ) -> None:
        """Add unweighted errors in sums over neighbouring rows of each coordinate from `first` on.

        The taps (1, -2, 1) make a second difference. `weights` is (N + 1 - len(taps), 29 - first).
        """
        stiffness, count = weights**2, len(weights)
        pull = stiffness * errors
        for lag, tap in enumerate(taps):
            self.gradient[lag : lag + count, first:] += tap * pull
            for band, other in enumerate(taps[lag:]):
                self._diagonals[band, lag : lag + count, first:] += tap * other * stiffness

    def solve(self) -> Floats:
        """Return the (N, 29) steps."""
        count = len(self.frames)
        bands = np.zeros((count, DOFS, _BANDS))  # each row of the matrix, from its diagonal on
        frame, row, column = bands.strides
        blocks = as_strided(bands, (count, DOFS, 2 * DOFS), (frame, row - column, column))
        for start in range(0, count, _CACHED):
            rows = slice(start, start + _CACHED)
            jacobians = np.concatenate([block[rows] for block in self._jacobians], axis=1)
            np.multiply(jacobians.mT @ jacobians, _UPPER, out=blocks[rows, :, :DOFS])
            for before, after in self._changes:
                blocks[:-1][rows, :, DOFS:] -= before[rows].mT @ after[rows]
            bands[rows, :, ::DOFS] += self._diagonals[:, rows].transpose(1, 2, 0)
        steps = solveh_banded(
            bands.reshape(-1, _BANDS).T,
            -self.gradient.ravel(),
            overwrite_ab=True,
            lower=True,
            check_finite=False,
        )
        return steps.reshape(count, DOFS)
