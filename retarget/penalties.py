"""How errors turn into weighted residuals, where a plain square would serve badly."""

import numpy as np

from mocap2e1.units import Floats


def yielding(misses: Floats, slack: float) -> Floats:
    """Return factors on a weight that stop its pull from growing beyond a miss of `slack`.

    A target that is out of reach then gives way, instead of wrenching the whole body.
    """
    return (1 + (misses / slack) ** 2) ** -0.25


def cushion(spare: Floats, depth: Floats | float, force: Floats | float) -> tuple[Floats, Floats]:
    """Return the weights and unweighted errors of a rule that has this much to spare.

    The push starts gently at a spare of `depth`, and grows as a square to `force` at none, and
    in proportion from there. Outside
    the cushion there is no error, but the weight fades slowly. That brakes the next step, where
    dropping the rule would make the solver bounce.
    """
    inside, outside = np.clip(1 - spare / depth, 0, 1), np.maximum(spare / depth - 1, 0)
    stiffness = force / depth * (inside + 0.3) / (1 + 8 * outside) ** 2
    return np.sqrt(stiffness), np.minimum(spare, 0) - depth * inside**2 / (inside + 0.3)
