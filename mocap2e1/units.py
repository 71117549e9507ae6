"""Conventions that every stage shares: SI units, Z up, x forward, quaternions as wxyz."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FPS = 50
"""Motions are stored, and policies run, at this rate."""

DT = 1 / FPS

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Vec3 = tuple[float, float, float]
