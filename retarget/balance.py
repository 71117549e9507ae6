"""Where the robot's centre of mass should be, so that its feet can carry it."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.feet import FootPlan
from mocap2e1.retarget.vectors import blurred, dot, filtered, length
from mocap2e1.units import DT, Bools, Floats

_MASS_SHARES = {"pelvis": 0.14, "spine": 0.2, "neck": 0.09, "head": 0.07} | {
    f"{side}_{joint}": share
    for side in "lr"
    for joint, share in {
        "hip": 0.06, "knee": 0.07, "ankle": 0.035, "shoulder": 0.05, "elbow": 0.02, "wrist": 0.015
    }.items()
}  # fmt: skip
"""A body's mass, lumped at its joints."""

_FALL_TIME = 0.26  # s: the time constant of the E1 as an inverted pendulum
_SOLE_CORE = (0.015, 0.06)  # m ahead of the ankle, between which pressure is comfortable
_MOST_SHIFT = 0.3, 0.08  # m: for a person who is slow, and may hold on to a rail, and a fast one


def centre_of_mass(human: HumanMotion, feet: list[FootPlan], on_feet: Bools) -> Floats:
    """Return the person's (T, 2) centre of mass, moved to suit the robot's size and footprints.

    A pendulum on the person's path would press on some point of the ground. While the feet alone
    bear the weight, that point is moved between them, and the path gives way as a pendulum's does.
    """
    com = np.sum([share * human.joint(joint)[:, :2] for joint, share in _MASS_SHARES.items()], 0)
    acceleration = np.zeros_like(com)
    acceleration[1:-1] = np.diff(blurred(com, 4.0), 2, axis=0) / DT**2
    pressure = com - _FALL_TIME**2 * acceleration
    left, right = (_nearest_on_sole(foot, pressure) for foot in feet)
    left, right = (
        np.where(feet[0].stance[:, None], left, right),
        np.where(feet[1].stance[:, None], right, left),
    )
    shift = (_nearest_between(left, right, pressure) - pressure) * on_feet[:, None]
    speed = length(np.diff(blurred(com, 10.0), axis=0, prepend=com[:1])) / DT
    most = np.interp(speed, [0.2, 0.6], _MOST_SHIFT)
    shift *= (most / np.maximum(length(shift), most))[:, None]
    lags = np.arange(-60, 61)
    padded = np.pad(shift, [(60, 60), (0, 0)])
    return com + filtered(padded, np.exp(-np.abs(lags) * DT / _FALL_TIME))[60:-60]


def _nearest_on_sole(foot: FootPlan, points: Floats) -> Floats:
    back, front = (foot.ankle + foot.rotation @ [ahead, 0, -0.06] for ahead in _SOLE_CORE)
    return _nearest_between(back[:, :2], front[:, :2], points)


def _nearest_between(a: Floats, b: Floats, points: Floats) -> Floats:
    share = dot(points - a, b - a) / (dot(b - a, b - a) + 1e-9)
    return a + np.clip(share, 0, 1)[:, None] * (b - a)
