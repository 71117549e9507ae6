"""What the solver asks of the joints: their limits, an easy posture, and smoothness."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.retarget.equations import Equations, changes
from mocap2e1.retarget.penalties import cushion
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.units import DT, Floats

_RANGE_CUSHION = 0.06  # rad
_SPEED_CUSHION = 0.25  # as a share of the limit


def per_joint(default: float, **by_word: float) -> Floats:
    """Return a (23,) array with the given value at each joint whose name holds the word."""
    return np.array(
        [next((by_word[w] for w in by_word if w in name), default) for name in JOINT_NAMES]
    )


def _with_base(joints: Floats, travel: float = 0.0, turn: float = 0.0) -> Floats:
    base = np.broadcast_to([travel] * 3 + [turn] * 3, (*joints.shape[:-1], 6))
    return np.concatenate([base, joints], axis=-1)


_POSTURE_WEIGHTS = per_joint(0.05, elbow_yaw=0.5, shoulder_yaw=0.18, waist=0.2, hip_yaw=0.2)
_SMOOTHNESS = _with_base(
    per_joint(4.0, ankle=3.0, shoulder_yaw=6.0, arm=5.0, waist=8.0), travel=150.0, turn=30.0
)
_KNEES = per_joint(0.0, knee=1.0)


@dataclass(frozen=True)
class Limits:
    """Keep the joints a little inside their ranges and speeds."""

    robot: Robot

    def add_to(self, equations: Equations, firmness: float) -> None:
        angles, (low, high) = equations.qpos[:, 7:], self.robot.ranges.T
        within = _within(angles - (low + high) / 2, (high - low) / 2, _RANGE_CUSHION, 12 * firmness)
        equations.add_stencil((1,), *within)
        fastest = DT * self.robot.velocity
        weights, errors = _within(
            np.diff(angles, axis=0), fastest, _SPEED_CUSHION * fastest, 30 * firmness
        )
        equations.add_stencil((-1, 1), weights * equations.linked[:, None], errors)


def _within(
    values: Floats, most: Floats, depth: Floats | float, force: float
) -> tuple[Floats, Floats]:
    weights, errors = cushion(most - np.abs(values), depth, force)
    return _with_base(weights), _with_base(-np.sign(values) * errors)


@dataclass(frozen=True)
class Ease:
    """Prefer the default pose, knees that stay bent, and little acceleration."""

    robot: Robot

    def add_to(self, equations: Equations, firmness: float) -> None:
        angles, linked = equations.qpos[:, 7:], equations.linked
        away = angles - self.robot.default_angles
        equations.add_stencil((1,), _with_base(_POSTURE_WEIGHTS), _with_base(away))
        weights, errors = cushion(angles - 0.1, 0.35, 0.5)
        equations.add_stencil((1,), _with_base(_KNEES * weights), _with_base(errors))
        weights = _SMOOTHNESS * (linked[1:] & linked[:-1])[:, None]
        equations.add_stencil((1, -2, 1), weights, np.diff(changes(equations.qpos), axis=0))
