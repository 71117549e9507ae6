"""Moves that the shippable clips lack, written as key poses.

The robot faces +x, and an obstacle's front is at x = 0. Each move starts and ends standing.
"""

from collections.abc import Sequence
from math import cos, nan, sin, sqrt

from mocap2e1.units import Vec3
from recipes.choreography import Key

Footprint = tuple[float, float, float]
"""An ankle's x and y, and the foot's heading."""

_SIDES = {"l": 1, "r": -1}
_STANCE = 0.105  # m from the middle to each foot
_HIP_HEIGHT = 0.605  # standing, with soft knees
_G = 9.81

_ARMS_DOWN = {"shoulder_pitch": 0.05, "elbow_pitch": -0.35}
_ARMS_BACK = {"shoulder_pitch": 0.6, "elbow_pitch": -0.4}
_ARMS_AHEAD = {"shoulder_pitch": -0.8, "elbow_pitch": -0.7}
_ARMS_FOLDED = {"shoulder_pitch": 0.1, "elbow_pitch": -2.2}
_ARMS_PRESSING = {"shoulder_pitch": -0.4, "elbow_pitch": -0.9}


def box_jump(height: float, depth: float) -> list[Key]:
    """Jump onto an obstacle with both feet, and off its far side."""
    start, top = -0.36, depth - 0.27
    rise = sqrt(2 * (height - 0.14) / _G)
    return [
        *_still(start, 0),
        Key(0.45, _soles(start, 0) | _hip(start - 0.03, 0.41), _ARMS_BACK, lean=0.5),
        Key(0.25, _toes(start, 0) | _hip(start + 0.14, 0.66), _ARMS_AHEAD, lean=0.2),
        Key(rise, {}, _legs(-1.45, 2.15, -0.8) | _ARMS_AHEAD, lean=0.1, gravity=_G),
        Key(0.14, _soles(top, height) | _hip(top - 0.1, height + 0.42), _ARMS_AHEAD, lean=0.25),
        Key(0.15, _soles(top, height) | _hip(top - 0.02, height + 0.39), _ARMS_AHEAD, lean=0.3),
        Key(0.4, _soles(top, height) | _hip(top + 0.02, height + 0.54), _ARMS_DOWN, lean=0.2),
        *_jump_down(top, height, depth),
    ]


def mantle(height: float, depth: float) -> list[Key]:
    """Jump, press on the hands, land on the knees, get up, and jump off the far side."""
    start, first_foot, edge = -0.36, 0.17, depth - 0.15
    hands = _both("hand", 0.21, 0.2, height + 0.035)
    knees = _both("knee", 0.09, 0.09, height + 0.04)
    l_knee, r_foot = {"l_knee": knees["l_knee"]}, _foot("r", (first_foot, -_STANCE, 0), height)
    reaching = _both("hand", 0.08, 0.22, height + 0.2)
    raised = {"shoulder_pitch": 1.3 - 2.2 * height, "elbow_pitch": -1.6}
    gravity = 7.0
    rise = sqrt(2 * (height - 0.33) / gravity)
    l_swinging = {"l_leg_hip_pitch": -1.0, "l_leg_knee": 2.0, "l_leg_ankle_pitch": -0.8}
    r_folded = {"r_leg_hip_pitch": -0.9, "r_leg_knee": 2.33, "r_leg_ankle_pitch": -1.0}
    kneeling = _legs(-0.5, 1.8, 0)
    landing = min(edge, first_foot + 0.2)
    keys = [
        *_still(start, 0),
        Key(0.35, _soles(start, 0) | _hip(start, 0.6), _ARMS_FOLDED, lean=0.0),
        Key(0.3, _soles(start, 0) | _hip(start, 0.57) | reaching, raised, lean=0.1),
        Key(0.35, _soles(start, 0) | _hip(start - 0.03, 0.4) | reaching, raised, lean=0.35),
        Key(0.26, _toes(start, 0) | _hip(start + 0.08, 0.66) | hands, _ARMS_PRESSING, lean=0.4),
        Key(0.6 * rise, hands, _legs(-0.55, 1.2, 0) | _ARMS_PRESSING, lean=0.75, gravity=gravity),
        Key(
            0.4 * rise + 0.06,
            hands | knees | _hip(-0.03, height + 0.265),
            _legs(-1.35, 1.9, 0) | _ARMS_PRESSING,
            lean=0.85,
        ),
        Key(0.3, hands | knees | _hip(0.02, height + 0.285), kneeling | _ARMS_PRESSING, lean=0.85),
        Key(0.45, knees | _hip(0.08, height + 0.295, 0.04), kneeling | _ARMS_DOWN, lean=0.2),
        Key(0.22, l_knee | _hip(0.1, height + 0.305, 0.05), kneeling | r_folded | _ARMS_DOWN, 0.05),
        Key(0.2, l_knee | r_foot | _hip(0.15, height + 0.3), kneeling | _ARMS_AHEAD, lean=0.05),
        Key(0.35, r_foot | _hip(0.16, height + 0.45, -0.07), kneeling | _ARMS_AHEAD, lean=0.4),
        Key(0.25, r_foot | _hip(0.21, height + 0.56, -0.06), l_swinging | _ARMS_DOWN, lean=0.2),
        Key(
            0.25,
            r_foot | _foot("l", (landing, _STANCE, 0), height) | _hip(0.29, height + 0.58),
            _ARMS_DOWN,
            lean=0.1,
        ),
    ]
    count = round((edge - landing) / 0.25)
    ahead = [landing + (edge - landing) * (n + 1) / count for n in range(count)] + [edge]
    steps = [(side, (x, _SIDES[side] * _STANCE, 0.0)) for side, x in zip("rlrl", ahead, strict=False)]
    feet = {"l": (landing, _STANCE, 0.0), "r": (first_foot, -_STANCE, 0.0)}
    return [*keys, *_walk(feet, steps, height), *_jump_down(edge, height, depth)]


def sidestep(stride: float, count: int) -> list[Key]:
    """Step to the left `count` times, closing the feet after each."""
    steps = [
        (side, (0.0, sign * _STANCE + stride * (n + 1), 0.0))
        for n in range(count)
        for side, sign in _SIDES.items()
    ]
    return _stepping(steps)


def turn(angle: float, count: int) -> list[Key]:
    """Turn left on the spot, by `angle` with each of `count` pairs of steps."""
    steps = [
        (side, (-sign * _STANCE * sin(yaw), sign * _STANCE * cos(yaw), yaw))
        for yaw in (angle * (n + 1) for n in range(count))
        for side, sign in _SIDES.items()
    ]
    return _stepping(steps)


def _jump_down(x: float, height: float, depth: float) -> list[Key]:
    """Jump from a stand at `x`, far enough that the heels clear the edge."""
    end, launch = depth + 0.36, 0.4 + 2.5 * (depth - 0.15 - x)
    fall = (launch + sqrt(launch**2 + 2 * _G * (height - 0.08))) / _G
    return [
        Key(0.4, _soles(x, height) | _hip(x + 0.02, height + 0.41), _ARMS_DOWN, lean=0.4),
        Key(0.25, _toes(x, height) | _hip(x + 0.2, height + 0.5), _ARMS_DOWN, lean=0.3),
        Key(0.45 * fall, {}, _legs(-1.3, 1.7, -0.5) | _ARMS_AHEAD, lean=0.2, gravity=_G),
        Key(0.55 * fall, _soles(end, 0) | _hip(end - 0.1, 0.58), _ARMS_AHEAD, lean=0.2),
        Key(0.16, _soles(end, 0) | _hip(end - 0.02, 0.38), _ARMS_AHEAD, lean=0.35),
        Key(0.55, _soles(end, 0) | _hip(end + 0.02, _HIP_HEIGHT), _ARMS_DOWN),
        _still(end, 0)[1],
    ]


def _stepping(steps: Sequence[tuple[str, Footprint]]) -> list[Key]:
    feet = {side: (0.0, sign * _STANCE, 0.0) for side, sign in _SIDES.items()}
    return [*_still(0, 0), *_walk(feet, steps, 0), _over(feet | dict(steps), 0, 0.4)]


def _walk(
    feet: dict[str, Footprint], steps: Sequence[tuple[str, Footprint]], level: float
) -> list[Key]:
    keys = []
    for side, footprint in steps:
        halfway = tuple((a + b) / 2 for a, b in zip(feet[side], footprint, strict=True))
        keys.append(_over(feet | {side: (halfway[0], halfway[1], halfway[2])}, level, 0.15, side))
        feet = feet | {side: footprint}
        keys += [_over(feet, level, 0.15), _over(feet, level, 0.06)]
    return keys


def _over(feet: dict[str, Footprint], level: float, after: float, lifted: str = "") -> Key:
    """Stand between two feet, nearer to the one that bears the weight if the other is lifted."""
    left = {"l": 0.37, "r": 0.63}.get(lifted, 0.5)
    x, y, heading = (left * a + (1 - left) * b for a, b in zip(feet["l"], feet["r"], strict=True))
    places = _hip(x + 0.02 * cos(heading), level + _HIP_HEIGHT - 0.02, y + 0.02 * sin(heading))
    for side, footprint in feet.items():
        places |= _foot(side, footprint, level + 0.06 * (side == lifted))
    return Key(after, places, _ARMS_DOWN, heading=heading)


def _still(x: float, level: float) -> list[Key]:
    places = _soles(x, level) | _hip(x + 0.02, level + _HIP_HEIGHT)
    return [Key(0, places, _ARMS_DOWN), Key(0.25, places, _ARMS_DOWN)]


def _legs(hip: float, knee: float, ankle: float) -> dict[str, float]:
    return {"hip_pitch": hip, "knee": knee, "ankle_pitch": ankle}


def _hip(x: float, z: float, y: float = 0.0) -> dict[str, Vec3]:
    return {"hip": (x, y, z)}


def _foot(side: str, footprint: Footprint, level: float) -> dict[str, Vec3]:
    x, y, heading = footprint
    return {
        f"{side}_{end}": (x + reach * cos(heading), y + reach * sin(heading), level)
        for end, reach in (("toe", 0.128), ("heel", -0.072))
    }


def _soles(x: float, level: float) -> dict[str, Vec3]:
    return _foot("l", (x, _STANCE, 0), level) | _foot("r", (x, -_STANCE, 0), level)


def _toes(x: float, level: float) -> dict[str, Vec3]:
    """The places of `_soles`, with the heels raised."""
    return _soles(x, level) | _both("heel", nan, _STANCE, level + 0.09)


def _both(point: str, x: float, y: float, z: float) -> dict[str, Vec3]:
    return {f"{side}_{point}": (x, sign * y, z) for side, sign in _SIDES.items()}
