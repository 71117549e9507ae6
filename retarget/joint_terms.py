"""What the solver asks of the joints: their limits, an easy posture, and smoothness."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.retarget.equations import Equations, changes
from mocap2e1.retarget.terms import one_sided
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.units import DT, Floats

_RANGE_MARGIN = 0.02  # rad
_SPEED_SHARE = 0.9
_LIMIT_WEIGHT = 150.0


def per_joint(default: float, **by_word: float) -> Floats:
    """Return a (23,) array with the given value at each joint whose name holds the word."""
    return np.array(
        [next((by_word[w] for w in by_word if w in name), default) for name in JOINT_NAMES]
    )


def _with_base(joints: Floats, travel: float = 0.0, turn: float = 0.0) -> Floats:
    base = np.broadcast_to([travel] * 3 + [turn] * 3, (*joints.shape[:-1], 6))
    return np.concatenate([base, joints], axis=-1)


_POSTURE_WEIGHTS = per_joint(0.05, elbow_yaw=0.5, shoulder_yaw=0.12, waist=0.2, hip_yaw=0.2)
_SMOOTHNESS = _with_base(per_joint(3.0, ankle=2.0, arm=2.5), travel=60.0, turn=15.0)
_SOFT_KNEES = per_joint(0.0, knee=2.0)
_LEAST_KNEE_BEND = 0.35


@dataclass(frozen=True)
class Limits:
    """Keep the joints a little inside their ranges and speeds."""

    robot: Robot

    def add_to(self, equations: Equations, firmness: float) -> None:
        angles, weight = equations.qpos[:, 7:], firmness * _LIMIT_WEIGHT
        low, high = self.robot.ranges.T
        room = (high - low) / 2 - _RANGE_MARGIN
        equations.add_stencil((1,), *_within(angles - (low + high) / 2, room, weight))
        fastest = _SPEED_SHARE * DT * self.robot.velocity
        weights, errors = _within(np.diff(angles, axis=0), fastest, weight / 2)
        equations.add_stencil((-1, 1), weights * equations.linked[:, None], errors)


def _within(values: Floats, room: Floats, weight: float) -> tuple[Floats, Floats]:
    weights = one_sided(weight, room - np.abs(values))
    return _with_base(weights), _with_base(values - np.clip(values, -room, room))


@dataclass(frozen=True)
class Ease:
    """Prefer the default pose, knees that stay bent, and little acceleration."""

    robot: Robot

    def add_to(self, equations: Equations, firmness: float) -> None:
        angles, linked = equations.qpos[:, 7:], equations.linked
        away = angles - self.robot.default_angles
        equations.add_stencil((1,), _with_base(_POSTURE_WEIGHTS), _with_base(away))
        straight = np.minimum(angles - _LEAST_KNEE_BEND, 0)
        equations.add_stencil((1,), _with_base(_SOFT_KNEES * (straight < 0)), _with_base(straight))
        weights = _SMOOTHNESS * (linked[1:] & linked[:-1])[:, None]
        equations.add_stencil((1, -2, 1), weights, np.diff(changes(equations.qpos), axis=0))
