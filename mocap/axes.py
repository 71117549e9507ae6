"""A file's unit of length, its up axis and its handedness, from the person in it."""

import math
from collections.abc import Mapping
from typing import get_args

import numpy as np

from mocap2e1.human import JOINTS
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.options import Axis, ReadOptions
from mocap2e1.mocap.rotations import dot, normalized
from mocap2e1.mocap.skeleton.proportions import LEG, handedness, leg_length
from mocap2e1.mocap.take import spread
from mocap2e1.units import Floats

_UNITS = {
    1.0: "metres",
    0.1: "decimetres",
    0.01: "centimetres",
    0.001: "millimetres",
    0.0254: "inches",
    0.3048: "feet",
    0.0254 / 0.45: "CMU's unit",
}
_ADULT_LEGS, _ANY_LEGS = (0.62, 1.08), (0.4, 1.25)  # m, from hip to ankle
_TO_Z_UP: dict[Axis, list[list[int]]] = {
    "x": [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
    "y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "z": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "-x": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
    "-y": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "-z": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
}
_CLEAR_LEAD = 0.3  # of the evidence for one up axis over the next
_LEVEL_CAMERA = math.radians(10)


def find_unit(
    positions: Floats, stated: float | None, given: float | None, decisions: Decisions
) -> float:
    """Return the metres per unit of (T, len(JOINTS), 3) positions."""
    leg = leg_length(_sample(positions))

    def describe(unit: float, why: str) -> str:
        name = next((f" ({_UNITS[known]})" for known in _UNITS if math.isclose(known, unit)), "")
        return f"{unit:.4g} m{name}, {why}: the legs are {unit * leg:.2f} m long"

    if given is not None:
        if not 0.1 < given * leg < 5:
            cause = f"at --unit {given:g} the legs would be {given * leg:.3g} m long"
            raise ClipError(cause, "Give the metres per unit, such as 0.01 for centimetres")
        decisions.note("unit", describe(given, "as given"))
        return given
    if stated and _ANY_LEGS[0] < stated * leg < _ANY_LEGS[1]:
        decisions.note("unit", describe(stated, "from the file"))
        return stated
    units = [*_UNITS, *(stated * unit for unit in _UNITS if stated)]
    unit = min(units, key=lambda unit: abs(math.log(unit * leg / LEG)))
    if not _ADULT_LEGS[0] < unit * leg < _ADULT_LEGS[1]:
        unit, why = LEG / leg, "since no usual unit gives an adult's size (--unit sets another)"
        decisions.assume("unit", describe(unit, why))
    elif stated:
        why = f"since the file's own {stated:g} m gives no person's size (--unit sets another)"
        decisions.assume("unit", describe(unit, why))
    else:
        decisions.note("unit", describe(unit, "from the body's size"))
    return unit


def find_axes(
    positions: Floats, stated: Axis | None, options: ReadOptions, decisions: Decisions
) -> Floats:
    """Return the (3, 3) matrix that makes positions, in metres, right-handed with Z up."""
    at = _sample(positions)
    up = options.up or _find_up(at, stated)
    why = "as given" if options.up else "from the body's posture and the ground under it"
    decisions.note("up", f"{up}, {why}")
    mirror = handedness(at) < 0 if options.mirror is None else options.mirror
    if options.mirror is not None:
        decisions.note("axes", f"{'left' if mirror else 'right'}-handed, as given")
    elif mirror:
        why = "or else the names have left and right swapped; --mirror overrides this"
        decisions.assume("axes", f"left-handed, by the way the knees bend, {why}")
    else:
        decisions.note("axes", "right-handed, by the way the knees bend")
    axes = np.diag([1.0, -1.0 if mirror else 1.0, 1.0]) @ _TO_Z_UP[up]
    left = axes @ np.median(at["l_hip"][:3] - at["r_hip"][:3], axis=0)
    heading = round(math.degrees(math.atan2(-left[0], left[1])))
    decisions.note("facing", f"{heading} degrees from +x at the start, from the hips; it is kept")
    return axes


def _sample(positions: Floats) -> dict[str, Floats]:
    frames = positions[spread(len(positions), 500)]
    return dict(zip(JOINTS, frames.swapaxes(0, 1), strict=True))


def _find_up(at: Mapping[str, Floats], stated: Axis | None) -> Axis:
    """Weigh posture against the ground, since someone who crawls is upright along the floor."""
    legs = at["pelvis"] - (at["l_ankle"] + at["r_ankle"]) / 2
    posture = (normalized(legs) + normalized(at["neck"] - at["pelvis"])).mean(axis=0) / 2
    joints = np.stack(list(at.values()), axis=1)

    def evidence(axis: Axis) -> float:
        up = np.array(_TO_Z_UP[axis][2], float)
        lowest = (joints @ up).min(axis=1)
        on_zero = np.mean(np.abs(lowest) < 0.15)
        on_one_level = np.mean(np.abs(lowest - np.median(lowest)) < 0.1)
        custom = (axis in ("y", "z")) + (axis == stated)
        return float(posture @ up + 0.5 * on_zero + 0.4 * on_one_level + 0.3 * custom)

    best, second, *_ = sorted(get_args(Axis), key=evidence, reverse=True)
    upright = float(dot(normalized(posture), np.array(_TO_Z_UP[best][2], float)))
    if evidence(best) - evidence(second) < _CLEAR_LEAD and best != stated:
        raise ClipError(f"either {best} or {second} could be up", "Say which with --up")
    if best == "-y" and upright < math.cos(_LEVEL_CAMERA):
        raise ClipError(
            "its axes seem to be those of a tilted camera, which do not show where up is",
            "Export the motion in world coordinates, or pass --up=-y if the camera was level",
        )
    return best
