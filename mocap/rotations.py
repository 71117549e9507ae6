"""Batched rotation matrices. SciPy has these, but importing it takes longer than reading a clip."""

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


def normalized(vectors: Floats) -> Floats:
    """Scale (..., n) vectors to unit length, leaving zero vectors as they are."""
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit
