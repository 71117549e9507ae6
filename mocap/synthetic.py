"""A procedural walk, for the demo and for tests: stand, walk along +x, and stop.

Footfalls are planned first. The pelvis follows them as a linear inverted pendulum whose centre of
pressure stays under the planted foot, and the legs are solved to meet both.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.mocap.figure import ANKLE_TO_HEEL, BONES, Figure
from mocap2e1.mocap.rotations import from_euler, normalized
from mocap2e1.units import FPS, Floats

_STANDING = 0.7  # s, before the first step and after the last
_DOUBLE_SUPPORT = 0.13  # s
_TRACK = 0.085  # m, from the midline to each foot
_PUSH_OFF, _HEEL_STRIKE = np.radians(42), np.radians(-13)  # foot pitch, at 1 m/s
_PENDULUM = 0.93 / 9.81  # s², the height of the centre of mass over gravity


@dataclass(frozen=True)
class _Step:
    side: str
    lift: float  # s
    land: float  # s
    origin: Floats  # (3,), the sole under the ankle
    target: Floats


def walk(*, steps: int = 7, speed: float = 1.0, box_height: float = 0.0) -> HumanMotion:
    """Return a walk of a 1.73 m person. With `box_height` it crosses the box of `box_span`."""
    figure = walking_figure(steps=steps, speed=speed, box_height=box_height, fps=FPS)
    return HumanMotion(figure.positions(JOINTS))


def walking_figure(
    *, steps: int = 7, speed: float = 1.0, box_height: float = 0.0, fps: float = 100
) -> Figure:
    """Return `walk` as the rotations of bones, at any rate."""
    return _animate(_plan(steps, speed, box_height), fps)


def write_walk_bvh(
    path: Path, *, steps: int = 7, speed: float = 1.0, box_height: float = 0.0, fps: float = 100
) -> None:
    """Write `walk` as a conventional BVH file: centimetres, Y up."""
    figure = walking_figure(steps=steps, speed=speed, box_height=box_height, fps=fps)
    path.write_text(figure.to_bvh(fps), encoding="utf-8")


def box_span(*, steps: int = 7, speed: float = 1.0) -> tuple[float, float]:
    """Return where along x the box of `walk` begins and ends. Two footfalls are on it."""
    length, foot_middle = _step_length(speed), 0.07
    return (steps // 2 - 0.5) * length + foot_middle, (steps // 2 + 1.5) * length + foot_middle


def _step_length(speed: float) -> float:
    return float(0.55 * np.sqrt(speed))


def _plan(count: int, speed: float, box_height: float) -> list[_Step]:
    length, (near, far) = _step_length(speed), box_span(steps=count, speed=speed)
    feet = {"l": np.array([0.0, _TRACK, 0.0]), "r": np.array([0.0, -_TRACK, 0.0])}
    steps, time = [], _STANDING
    for number in range(1, count + 1):
        side, x = "rl"[number % 2], min(number, count - 1) * length
        target = np.array([x, feet[side][1], box_height if near < x < far else 0.0])
        swing = length / speed - _DOUBLE_SUPPORT + 1.2 * abs(target[2] - feet[side][2])
        steps.append(_Step(side, time, time + swing, feet[side], target))
        feet[side], time = target, time + swing + _DOUBLE_SUPPORT
    return steps


def _ease(times: Floats, begin: float, end: float) -> Floats:
    """Rise smoothly from 0 at `begin` to 1 at `end`."""
    share = np.clip((times - begin) / (end - begin), 0, 1)
    rise: Floats = share**2 * (3 - 2 * share)
    return rise


def _foot(steps: list[_Step], times: Floats) -> tuple[Floats, Floats, Floats]:
    """Return one foot's ankle path, its pitch, and the pitch of its toes."""
    sole = np.tile(steps[0].origin, (len(times), 1))
    pitch, toe_pitch, on_heel = np.zeros((3, len(times)))
    for step in steps:
        stride, _, rise = step.target - step.origin
        phase = (times - step.lift) / (step.land - step.lift)
        # On a change of level the foot rises before it advances, or advances before it drops.
        advance, climb = ((0.1, 1), (0, 0.45)) if rise > 0 else ((0, 0.85), (0.55, 1))
        sole[:, 0] += stride * _ease(phase, *(advance if rise else (0, 1)))
        sole[:, 2] += rise * _ease(phase, *climb)
        sole[:, 2] += (0.05 + 0.1 * abs(rise)) * (_ease(phase, 0, 0.35) - _ease(phase, 0.35, 1))
        vigour = min(stride / 1.1, 1.1)
        heel_up = _ease(times, step.lift - 0.33 * vigour, step.lift + 0.06)
        swung = _ease(times, step.lift + 0.06, step.land - 0.02)
        flat = _ease(times, step.land - 0.02, step.land + _DOUBLE_SUPPORT)
        roll = vigour * (_PUSH_OFF * (heel_up - swung) + _HEEL_STRIKE * (swung - flat))
        pitch += roll
        toe_pitch += roll * _ease(phase, 0, 0.4)
        on_heel += _ease(phase, 0.2, 0.9) - _ease(times, step.land + 0.13, step.land + 0.2)
    pivot = BONES["l_toe"].offset + on_heel[:, None] * (ANKLE_TO_HEEL - BONES["l_toe"].offset)
    rolled = np.einsum("tij,tj->ti", from_euler("y", pitch[:, None]), pivot)
    return sole - ANKLE_TO_HEEL * [0, 0, 1] + pivot - rolled, pitch, toe_pitch


def _centre_of_mass(steps: list[_Step], times: Floats) -> Floats:
    """Return the (T, 2) path whose centre of pressure rolls from heel to ball of each stance."""
    knots = {0.0: np.array([0.02, 0.0]), _STANDING - 0.35: np.array([0.02, 0.0])}
    stances = [steps[1].origin] + [step.target for step in steps[:-1]]
    for step, stance in zip(steps, stances, strict=True):
        knots[step.lift] = stance[:2] * [1, 0.9] + [0.02, 0]
        knots[step.land] = stance[:2] * [1, 0.9] + [0.12, 0]
    knots[steps[-1].land + 0.25] = np.array([steps[-1].target[0] + 0.03, 0.0])
    pressure = [np.interp(times, list(knots), axis) for axis in np.transpose([*knots.values()])]
    # The bounded solution of c - τ²c'' = p is p blurred by exp(-|t|/τ).
    lags = np.arange(-2, 2 + 1e-9, times[1])
    kernel = np.exp(-np.abs(lags) / np.sqrt(_PENDULUM))
    return np.stack([_blur(axis, kernel) for axis in pressure], axis=1)


def _blur(values: Floats, kernel: Floats) -> Floats:
    margins = (len(kernel) // 2, (len(kernel) - 1) // 2)
    return np.convolve(np.pad(values, margins, "edge"), kernel / kernel.sum(), "valid")


def _pelvis_height(hips_xy: dict[str, Floats], ankles: dict[str, Floats], fps: float) -> Floats:
    """Return a smooth height from which both legs reach their feet."""
    reach = -0.995 * (BONES["l_knee"].offset[2] + BONES["l_ankle"].offset[2])
    limits = [
        ankle[:, 2] + np.sqrt(reach**2 - np.sum((ankle[:, :2] - hips_xy[side]) ** 2, axis=1))
        for side, ankle in ankles.items()
    ]
    half = round((0.08 + 0.4 * np.ptp(ankles["l"][:, 2])) * fps)
    lowest = sliding_window_view(np.pad(np.minimum(*limits), half, "edge"), 2 * half + 1).min(1)
    return _blur(lowest, np.hanning(2 * half + 1))


def _leg(span: Floats) -> tuple[Floats, Floats]:
    """Return the rotations of a thigh and a shin, knee forward, that cover `span` (T, 3)."""
    thigh, shin = -BONES["l_knee"].offset[2], -BONES["l_ankle"].offset[2]
    length = np.linalg.norm(span, axis=1, keepdims=True)
    up = -span / length
    left = normalized(np.cross(up, [1.0, 0.0, 0.0]))
    line = np.stack([np.cross(left, up), left, up], axis=-1)
    at_hip = np.arccos((thigh**2 + length**2 - shin**2) / (2 * thigh * length))
    at_ankle = np.arcsin(thigh / shin * np.sin(at_hip))
    return line @ from_euler("y", -at_hip), line @ from_euler("y", at_ankle)


def _animate(steps: list[_Step], fps: float) -> Figure:
    times = np.arange(round((steps[-1].land + _STANDING) * 10) * fps / 10 + 1) / fps
    feet = {side: _foot([step for step in steps if step.side == side], times) for side in "lr"}
    ankles = {side: foot[0] for side, foot in feet.items()}
    lead = _blur(ankles["l"][:, 0] - ankles["r"][:, 0], np.hanning(round(0.3 * fps) | 1))[:, None]
    centre = _centre_of_mass(steps, times)
    lean = 0.02 + 0.05 * np.gradient(centre[:, :1], times, axis=0)
    turns = {
        "pelvis": from_euler("z", -0.12 * lead),
        "spine": from_euler("zy", np.hstack([0.08 * lead, lean])),
        "neck": from_euler("y", lean / 2),
    }
    hips = {side: turns["pelvis"] @ BONES[f"{side}_hip"].offset for side in "lr"}
    height = _pelvis_height({side: centre + hips[side][:, :2] for side in "lr"}, ankles, fps)
    pelvis = np.column_stack([centre, height])
    for side, sign in (("l", 1), ("r", -1)):
        ankle, pitch, toe_pitch = feet[side]
        turns[f"{side}_hip"], turns[f"{side}_knee"] = _leg(ankle - pelvis - hips[side])
        turns[f"{side}_ankle"] = from_euler("y", pitch[:, None])
        turns[f"{side}_toe"] = from_euler("y", toe_pitch[:, None])
        hanging = np.full_like(lead, -sign * np.radians(80))
        back = 0.05 + 0.5 * sign * lead
        turns[f"{side}_shoulder"] = from_euler("yx", np.hstack([back, hanging]))
        turns[f"{side}_elbow"] = from_euler("yx", np.hstack([1.4 * back - 0.45, hanging]))
    return Figure(pelvis, turns)
