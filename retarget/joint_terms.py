"""What the solver asks of the joints: their limits, an easy posture, and smoothness."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.retarget.equations import Equations, changes
from mocap2e1.retarget.penalties import cushion
from mocap2e1.robot import JOINT_NAMES
from mocap2e1.units import DT, Floats

_FIRST_JOINT = 6
_TOLERANCE = 0.001  # rad
_RANGE_CUSHION, _RANGE_FORCE = 0.06, 12.0  # rad
_SPEED_CUSHION, _SPEED_FORCE = 0.25, 30.0  # as a share of the limit


def per_joint(default: float, **by_word: float) -> Floats:
    """Return a (23,) array with the given value at each joint whose name holds the word."""
    return np.array(
        [next((by_word[w] for w in by_word if w in name), default) for name in JOINT_NAMES]
    )


def per_coordinate(travel: float, turn: float, joints: Floats) -> Floats:
    """Return a (29,) array: the base's six coordinates, then the joints."""
    return np.concatenate([[travel] * 3, [turn] * 3, joints])


_POSTURE = per_joint(0.05, elbow_yaw=2.0, shoulder_yaw=0.18, waist=0.2, hip_yaw=0.2)
_SMOOTHNESS = per_coordinate(
    150.0, 30.0, per_joint(4.0, ankle=3.0, shoulder_yaw=6.0, arm=5.0, waist=8.0)
)
_KNEES = per_joint(0.0, knee=1.0)


@dataclass(frozen=True, eq=False)
class Limits:
    """Keep the joints a little inside their ranges and speeds."""

    ranges: Floats  # (23, 2)
    speeds: Floats  # (23,)

    def add_to(self, equations: Equations, firmness: float) -> None:
        angles, (low, high) = equations.qpos[:, 7:], self.ranges.T
        off_centre = angles - (low + high) / 2
        spare = (high - low) / 2 - np.abs(off_centre)
        weights, errors = cushion(spare, _RANGE_CUSHION, _RANGE_FORCE * firmness)
        equations.unmet |= (spare < -_TOLERANCE).any(axis=1)
        equations.add_stencil((1,), weights, -np.sign(off_centre) * errors, _FIRST_JOINT)
        moves, most = np.diff(angles, axis=0), DT * self.speeds
        spare = most - np.abs(moves)
        weights, errors = cushion(spare, _SPEED_CUSHION * most, _SPEED_FORCE * firmness)
        weights *= equations.linked[:, None]
        equations.unmet[1:] |= (spare < -_TOLERANCE).any(axis=1) & equations.linked
        equations.add_stencil((-1, 1), weights, -np.sign(moves) * errors, _FIRST_JOINT)


@dataclass(frozen=True, eq=False)
class Ease:
    """Prefer the default pose, knees that stay bent, and little acceleration."""

    default: Floats  # (23,)

    def add_to(self, equations: Equations, firmness: float) -> None:
        angles, linked = equations.qpos[:, 7:], equations.linked
        weights = np.broadcast_to(_POSTURE, angles.shape)
        equations.add_stencil((1,), weights, angles - self.default, _FIRST_JOINT)
        weights, errors = cushion(angles - 0.1, 0.35, 0.5)
        equations.add_stencil((1,), _KNEES * weights, errors, _FIRST_JOINT)
        weights = _SMOOTHNESS * (linked[1:] & linked[:-1])[:, None]
        equations.add_stencil((1, -2, 1), weights, np.diff(changes(equations.qpos), axis=0))
