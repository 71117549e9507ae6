"""Moves that the shippable clips lack, written as key poses.

The robot faces +x, and an obstacle's front is at x = 0. Each move starts and ends standing.
"""

from collections.abc import Sequence
from math import cos, nan, sin, sqrt

import numpy as np

from mocap2e1.motion import Motion
from mocap2e1.refine import Demonstration
from mocap2e1.robot import Robot
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import Vec3
from recipes.choreography import Key, perform
from recipes.leaps import leap

Footprint = tuple[float, float, float]
"""An ankle's x and y, and the foot's heading."""

_SIDES = {"l": 1, "r": -1}
_STANCE = 0.105  # m from the middle to each foot
_HIP_HEIGHT = 0.605  # standing, with soft knees
_START = -0.44  # of the ankles, before a jump
_G = 9.81

_ARMS_DOWN = {"shoulder_pitch": 0.05, "elbow_pitch": -0.35}
_ARMS_BACK = {"shoulder_pitch": 0.6, "elbow_pitch": -0.4}
_ARMS_AHEAD = {"shoulder_pitch": -0.8, "elbow_pitch": -0.7}
_ARMS_FOLDED = {"shoulder_pitch": 0.1, "elbow_pitch": -2.2}
_KNEELING = {"hip_pitch": -0.5, "knee": 1.8, "ankle_pitch": 0.0}
_ARMS_PRESSING = {"shoulder_pitch": -0.4, "elbow_pitch": -0.9}


def box_jump(robot: Robot, height: float, depth: float) -> Demonstration:
    """Jump onto an obstacle with both feet, and off its far side."""
    terrain, top = _obstacle(height, depth), depth - 0.24
    rise = sqrt(2 * (height - 0.14) / _G)
    keys = [
        _standing(_START, 0),
        Key(0.5, _soles(_START, 0) | _balanced(_START + 0.08, 0.38), _ARMS_BACK, lean=0.4),
        Key(0.16, _soles(_START, 0) | _hip(_START + 0.05, 0.5), _ARMS_DOWN, lean=0.3),
        Key(0.09, _toes(_START, 0) | _hip(_START + 0.17, 0.66), _ARMS_AHEAD, lean=0.2),
        Key(rise, {}, _legs(-1.45, 2.15, -0.8) | _ARMS_AHEAD, lean=0.1, gravity=_G),
        Key(0.14, _soles(top, height) | _hip(top - 0.12, height + 0.42), _ARMS_AHEAD, lean=0.25),
        Key(0.2, _soles(top, height) | _balanced(top + 0.02, height + 0.39), _ARMS_AHEAD, 0.3),
        Key(0.4, _soles(top, height) | _balanced(top + 0.04, height + 0.54), _ARMS_DOWN, 0.15),
        *_jump_down(top, height, depth),
    ]
    return Demonstration(terrain, _chain(leap(robot, terrain, keys)))


def mantle(robot: Robot, height: float, depth: float) -> Demonstration:
    """Jump, press on the hands, land on the knees, get up, and jump off the far side."""
    terrain, edge = _obstacle(height, depth), depth - 0.16
    onto_knees = _onto_knees(height)
    getting_up = [onto_knees[-1], *_get_up(height, edge)]
    motion = _chain(
        leap(robot, terrain, onto_knees),
        perform(robot, terrain, getting_up),
        leap(robot, terrain, [getting_up[-1], *_jump_down(edge, height, depth)]),
    )
    return Demonstration(terrain, motion)


def _onto_knees(height: float) -> list[Key]:
    hands, knees = _both("hand", 0.3, 0.2, height + 0.052), _knees(height)
    raised = {"shoulder_pitch": min(1.3 - 2.2 * height, -0.6), "elbow_pitch": -1.6}
    soles, rise = _soles(_START, 0), sqrt(2 * (height - 0.33) / 8)
    reach = 0.25 if height > 0.8 else 0.5  # share of the rise before the hands get to the top
    return [
        _standing(_START, 0),
        Key(0.35, soles | _balanced(_START + 0.03, 0.58), _ARMS_FOLDED, lean=0.0),
        Key(0.45, soles | _balanced(_START + 0.07, 0.36), raised, lean=0.25),
        Key(0.18, soles | _hip(_START + 0.02, 0.5), raised, lean=0.35),
        Key(0.09, _toes(_START, 0) | _hip(_START + 0.1, 0.66), raised, lean=0.4),
        Key(reach * rise, hands, _legs(-0.5, 0.7, 0) | _ARMS_PRESSING, lean=0.6, gravity=8),
        Key((0.7 - reach) * rise, hands, _legs(-0.7, 1.4, 0) | _ARMS_PRESSING, lean=0.8, gravity=8),
        Key(
            0.3 * rise + 0.06,
            hands | knees | _hip(0.01, height + 0.265),
            _legs(-1.35, 1.9, 0) | _ARMS_PRESSING,
            lean=0.85,
        ),
        Key(0.3, hands | knees | _hip(0.05, height + 0.28), _KNEELING | _ARMS_PRESSING, lean=0.85),
    ]


def _get_up(height: float, edge: float) -> list[Key]:
    """Rise from the knees on to the right foot, and step up to `edge`."""
    feet = {"l": (min(edge, 0.38), _STANCE, 0.0), "r": (0.18, -_STANCE, 0.0)}
    l_knee = {"l_knee": _knees(height)["l_knee"]}
    l_foot, r_foot = (_foot(side, footprint, height) for side, footprint in feet.items())
    l_swinging = {"l_leg_hip_pitch": -1.0, "l_leg_knee": 2.0, "l_leg_ankle_pitch": -0.8}
    r_folded = {"r_leg_hip_pitch": -0.9, "r_leg_knee": 2.33, "r_leg_ankle_pitch": -1.0}
    count = round((edge - feet["l"][0]) / 0.25)
    ahead = [*np.linspace(feet["l"][0], edge, count + 1)[1:], edge]
    steps = [
        (side, (x, _SIDES[side] * _STANCE, 0.0)) for side, x in zip("rlrl", ahead, strict=False)
    ]
    return [
        Key(
            0.45,
            _knees(height) | _balanced(0.11, height + 0.295, 0.04),
            _KNEELING | _ARMS_DOWN,
            0.25,
        ),
        Key(0.22, l_knee | _balanced(0.15, height + 0.3, 0.04), _KNEELING | r_folded | _ARMS_DOWN),
        Key(0.2, l_knee | r_foot | _balanced(0.205, height + 0.3), _KNEELING | _ARMS_AHEAD),
        Key(0.35, r_foot | _balanced(0.22, height + 0.45, -0.07), _KNEELING | _ARMS_AHEAD, 0.35),
        Key(0.25, r_foot | _balanced(0.235, height + 0.56, -0.06), l_swinging | _ARMS_DOWN, 0.15),
        Key(0.25, r_foot | l_foot | _balanced(0.28, height + 0.58), _ARMS_DOWN, lean=0.1),
        *_walk(feet, steps, height),
        Key(0.15, _soles(edge, height) | _balanced(edge + 0.04, height + 0.57), _ARMS_DOWN, 0.1),
    ]


def sidestep(robot: Robot, stride: float, count: int) -> Demonstration:
    """Step to the left `count` times, closing the feet after each."""
    steps = [
        (side, (0.0, sign * _STANCE + stride * (n + 1), 0.0))
        for n in range(count)
        for side, sign in _SIDES.items()
    ]
    return _stepping(robot, steps)


def turn(robot: Robot, angle: float, count: int) -> Demonstration:
    """Turn left on the spot, by `angle` with each of `count` pairs of steps."""
    steps = [
        (side, (-sign * _STANCE * sin(yaw), sign * _STANCE * cos(yaw), yaw))
        for yaw in (angle * (n + 1) for n in range(count))
        for side, sign in _SIDES.items()
    ]
    return _stepping(robot, steps)


def _jump_down(x: float, height: float, depth: float) -> list[Key]:
    """Jump from a stand at `x`, far enough that the heels clear the edge."""
    end, launch = depth + 0.42, 0.4 + 2.5 * (depth - 0.16 - x)
    fall = (launch + sqrt(launch**2 + 2 * _G * (height - 0.08))) / _G
    return [
        Key(0.5, _soles(x, height) | _balanced(x + 0.14, height + 0.41), _ARMS_DOWN, lean=0.4),
        Key(0.18, _toes(x, height) | _hip(x + 0.22, height + 0.5), _ARMS_DOWN, lean=0.3),
        Key(0.45 * fall, {}, _legs(-1.3, 1.7, -0.5) | _ARMS_AHEAD, lean=0.2, gravity=_G),
        Key(0.55 * fall, _soles(end, 0) | _hip(end - 0.1, 0.58), _ARMS_AHEAD, lean=0.2),
        Key(0.16, _soles(end, 0) | _balanced(end + 0.02, 0.38), _ARMS_AHEAD, lean=0.35),
        _standing(end, 0, after=0.6),
    ]


def _stepping(robot: Robot, steps: Sequence[tuple[str, Footprint]]) -> Demonstration:
    feet = {side: (0.0, sign * _STANCE, 0.0) for side, sign in _SIDES.items()}
    keys = [_standing(0, 0), *_walk(feet, steps, 0), _over(feet | dict(steps), 0, 0.4)]
    return Demonstration(Terrain(), _chain(perform(robot, Terrain(), keys)))


def _chain(*motions: Motion) -> Motion:
    """Return motions that go on from one another as one, with a pause at either end."""
    qpos = np.pad(np.vstack([motion.qpos for motion in motions]), [(15, 15), (0, 0)], "edge")
    return Motion(qpos)


def _obstacle(height: float, depth: float) -> Terrain:
    """Return a band 3 m across or, if it is a metre deep, a square platform."""
    return Terrain((Solid.block((depth / 2, 0), (depth, 3 if depth < 1 else depth, height)),))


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


def _standing(x: float, level: float, after: float = 0.0) -> Key:
    return Key(after, _soles(x, level) | _balanced(x + 0.03, level + _HIP_HEIGHT), _ARMS_DOWN)


def _balanced(x: float, hip_height: float, y: float = 0.0) -> dict[str, Vec3]:
    return {"com": (x, y, nan), "hip": (nan, nan, hip_height)}


def _knees(height: float) -> dict[str, Vec3]:
    return _both("knee", 0.13, 0.09, height + 0.04)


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
