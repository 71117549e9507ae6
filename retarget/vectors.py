"""Vectors, rotations and filters on whole paths at once. Time is the first axis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap2e1.units import Bools, Floats

UP = np.array([0.0, 0.0, 1.0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    """Return `np.cross` of 3-vectors, without its cost per call."""
    ax, ay, az, bx, by, bz = (vectors[..., axis] for vectors in (a, b) for axis in range(3))
    x = ay * bz - az * by
    product = np.empty((*x.shape, 3))
    product[..., 0], product[..., 1], product[..., 2] = x, az * bx - ax * bz, ax * by - ay * bx
    return product


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-18)[..., None]


def across(vectors: Floats, axes: Floats) -> Floats:
    """Return the parts of vectors that are square to unit axes."""
    return vectors - dot(vectors, axes)[..., None] * axes


def square_to(axes: Floats) -> Floats:
    """Return (..., 2, 3) unit vectors whose cross products are the given unit axes."""
    first = unit(cross(axes, np.eye(3)[np.abs(axes).argmin(axis=-1)]))
    return np.stack([first, cross(axes, first)], axis=-2)


def upright_frames(z: Floats, rough_y: Floats) -> Floats:
    """Return (..., 3, 3) rotations with z axes along `z` and y axes nearest to `rough_y`."""
    z = unit(z)
    y = unit(across(rough_y, z))
    return np.stack([cross(y, z), y, z], axis=-1)


def quat_product(a: Floats, b: Floats) -> Floats:
    scalar = a[..., :1] * b[..., :1] - dot(a[..., 1:], b[..., 1:])[..., None]
    vector = a[..., :1] * b[..., 1:] + b[..., :1] * a[..., 1:] + cross(a[..., 1:], b[..., 1:])
    return np.concatenate([scalar, vector], axis=-1)


def quat_matrices(quats: Floats) -> Floats:
    """Return the (..., 3, 3) rotation matrices of (..., 4) quaternions."""
    scalar, vector = quats[..., None, :1], quats[..., None, 1:]
    turned = np.eye(3) + 2 * cross(vector, cross(vector, np.eye(3)) + scalar * np.eye(3))
    return turned.swapaxes(-1, -2)


def quat_path(rotations: Floats) -> Floats:
    """Return (T, 4) quaternions of (T, 3, 3) rotations, each on the same side as the last."""
    trace = np.trace(rotations, axis1=1, axis2=2)[:, None, None]
    outer = np.empty((len(rotations), 4, 4))  # four times the quaternion's product with itself
    outer[:, :1, :1] = 1 + trace
    outer[:, 0, 1:] = outer[:, 1:, 0] = (rotations - rotations.mT)[:, [2, 0, 1], [1, 2, 0]]
    outer[:, 1:, 1:] = rotations + rotations.mT + (1 - trace) * np.eye(3)
    quats = unit(outer[np.arange(len(outer)), np.einsum("tii->ti", outer).argmax(axis=1)])
    quats[1:] *= np.cumprod(np.copysign(1, dot(quats[1:], quats[:-1])))[:, None]
    return quats


def filtered(path: Floats, taps: Floats) -> Floats:
    """Convolve a path with an odd number of taps, scaled to sum to 1. Its ends keep their slope."""
    frames = np.arange(-(len(taps) // 2), len(path) + len(taps) // 2)
    nearest = np.clip(frames, 0, len(path) - 1)
    padded = 2 * path[nearest] - path[np.clip(2 * nearest - frames, 0, len(path) - 1)]
    return sliding_window_view(padded, len(taps), axis=0) @ (taps / taps.sum())


def blurred(path: Floats, frames: float) -> Floats:
    """Return a path under a Gaussian filter with this deviation."""
    reach = int(3 * frames) + 1
    return filtered(path, np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2))


def frames_from(flags: Bools) -> Floats:
    """Return how many frames each one is from the nearest flagged one; inf if none is."""
    frames = np.arange(len(flags), dtype=float)
    last = np.maximum.accumulate(np.where(flags, frames, -np.inf))
    following = np.minimum.accumulate(np.where(flags, frames, np.inf)[::-1])[::-1]
    return np.minimum(frames - last, following - frames)


def bridged(values: Floats, known: Bools) -> Floats:
    """Ease (T, K) values across the frames where they are not known."""
    if not known.any():
        return np.zeros_like(values)
    knots = np.flatnonzero(known)
    place = np.interp(np.arange(len(known)), knots, np.arange(len(knots)))
    before, share = place.astype(int), place[:, None] % 1
    start, end = values[knots[before]], values[knots[np.minimum(before + 1, len(knots) - 1)]]
    return start + (end - start) * eased(share)


def eased(progress: Floats) -> Floats:
    """Return a smooth step from 0 to 1, as `progress` goes from 0 to 1."""
    share = np.clip(progress, 0, 1)
    return share**2 * (3 - 2 * share)
