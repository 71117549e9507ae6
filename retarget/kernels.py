"""Compiled loops of the solver: summing its normal equations, and solving them through time."""

import numpy as np
from numba import njit

from mocap2e1.units import Floats, Ints


@njit(cache=True, fastmath=True)
def add_rows(
    hessian: Floats, gradient: Floats, jacobian: Floats, drives: Floats,
    frames: Ints, links: Ints, others: Ints, wrenches: Floats, errors: Floats,
) -> None:  # fmt: skip
    """Add residuals that change with the motion of one link against another, along a wrench."""
    size = gradient.shape[1]
    row = np.empty(size)
    for n in range(len(frames)):
        frame, link, other = frames[n], links[n], others[n]
        for i in range(size):
            row[i] = 0.0
        for axis in range(6):
            for i in range(size):
                row[i] += wrenches[n, axis] * jacobian[frame, axis, i]
        for i in range(size):
            row[i] *= drives[link, i] - drives[other, i]
        for i in range(size):
            value = row[i]
            if value != 0:
                gradient[frame, i] += value * errors[n]
                for j in range(size):
                    hessian[frame, i, j] += value * row[j]


@njit(cache=True, fastmath=True)
def solve_chain(diagonal: Floats, next_one: Floats, next_but_one: Floats, rhs: Floats) -> None:
    """Solve a positive definite system that couples each frame with the two after it, in place.

    Args:
        diagonal: (T, K, K) blocks. They are overwritten.
        next_one: (T, K, K) blocks at row t and column t + 1. They are overwritten.
        next_but_one: (T, K) diagonals of the blocks at row t and column t + 2.
        rhs: (T, K) right-hand side, and then the solution.
    """
    count, size = rhs.shape
    gain, fill, solved = np.empty((size, size)), np.empty((size, size)), np.empty(size)
    for t in range(count):
        inverse, far = diagonal[t], next_but_one[t]
        _invert(inverse, solved)
        np.dot(inverse, next_one[t], gain)
        np.dot(next_one[t].T, gain, fill)
        np.dot(inverse, rhs[t], solved)
        for i in range(size):
            rhs[t, i] = solved[i]
            if t + 1 < count:
                for j in range(size):
                    diagonal[t + 1, i, j] -= fill[i, j]
                    rhs[t + 1, j] -= next_one[t, i, j] * solved[i]
            if t + 2 < count:
                rhs[t + 2, i] -= far[i] * solved[i]
                for j in range(size):
                    next_one[t + 1, i, j] -= gain[j, i] * far[j]
                    diagonal[t + 2, i, j] -= far[i] * inverse[i, j] * far[j]
            for j in range(size):
                next_one[t, i, j] = gain[i, j]
    for t in range(count - 2, -1, -1):
        for i in range(size):
            known = 0.0
            for j in range(size):
                known += next_one[t, i, j] * rhs[t + 1, j]
            if t + 2 < count:
                for j in range(size):
                    known += diagonal[t, i, j] * next_but_one[t, j] * rhs[t + 2, j]
            rhs[t, i] -= known


@njit(cache=True, fastmath=True)
def _invert(matrix: Floats, row: Floats) -> None:
    """Invert a positive definite matrix in place, by Gauss-Jordan elimination. `row` is scratch."""
    size = len(row)
    for pivot in range(size):
        scale, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
        for j in range(size):
            row[j] = matrix[pivot, j] * scale
        for i in range(size):
            factor, matrix[i, pivot] = matrix[i, pivot], 0.0
            for j in range(size):
                matrix[i, j] -= factor * row[j]
        for j in range(size):
            matrix[pivot, j] = row[j]
    for i in range(size):  # any asymmetry left by rounding would grow from frame to frame
        for j in range(i):
            matrix[i, j] = matrix[j, i]


@njit(cache=True, fastmath=True)
def cheapest_path(costs: Floats, states: Floats, reach: int, path: Ints) -> None:
    """Pick one of K choices in each frame, by dynamic programming.

    Args:
        costs: (T, K) of each choice. They are overwritten.
        states: (T, K, D). A move costs its squared length in these coordinates.
        reach: How many places the choice may move from one frame to the next.
        path: (T,) receives the choices.
    """
    count, choices = costs.shape
    came_from = np.empty((count, choices), np.int64)
    for t in range(1, count):
        for k in range(choices):
            least = 1e30
            for before in range(max(k - reach, 0), min(k + reach + 1, choices)):
                cost = costs[t - 1, before]
                for d in range(states.shape[2]):
                    move = states[t, k, d] - states[t - 1, before, d]
                    cost += move * move
                if cost < least:
                    least, came_from[t, k] = cost, before
            costs[t, k] += least
    path[-1] = 0
    for k in range(choices):
        if costs[-1, k] < costs[-1, path[-1]]:
            path[-1] = k
    for t in range(count - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
