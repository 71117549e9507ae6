"""Batched vectors and rotations. Importing SciPy's takes longer than reading a clip."""

import numpy as np

from mocap2e1.units import Floats


def from_euler(axes: str, angles: Floats) -> Floats:
    """Return the product (..., 3, 3) of turns by `angles` (..., len(axes)) about "xyz" `axes`."""
    columns = [np.eye(3)[axis].reshape(3, *[1] * (angles.ndim - 1)) for axis in range(3)]
    for axis, angle in zip(axes, np.moveaxis(angles, -1, 0), strict=True):
        a, b = ("xyz".index(axis) + 1) % 3, ("xyz".index(axis) + 2) % 3
        cos, sin = np.cos(angle), np.sin(angle)
        columns[a], columns[b] = (
            cos * columns[a] + sin * columns[b],
            cos * columns[b] - sin * columns[a],
        )
    return np.moveaxis(np.stack(np.broadcast_arrays(*columns), axis=-1), 0, -2)


def from_quaternions(xyzw: Floats) -> Floats:
    """Return the rotations (..., 3, 3) of quaternions (..., 4) of any length."""
    x, y, z, w = np.moveaxis(normalized(xyzw), -1, 0)
    halves = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return 2 * np.moveaxis(np.array(halves), (0, 1), (-2, -1))


def from_rotation_vectors(vectors: Floats) -> Floats:
    """Return the rotations (..., 3, 3) of axes (..., 3) whose lengths are angles."""
    half = length(vectors)[..., None] / 2
    xyz = vectors * np.sinc(half / np.pi) / 2
    return from_quaternions(np.concatenate([xyz, np.cos(half)], axis=-1))


def turned(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def normalized(vectors: Floats) -> Floats:
    """Scale (..., n) vectors to unit length, leaving zero vectors as they are."""
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]
