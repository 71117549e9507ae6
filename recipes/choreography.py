"""Turn a few key poses into a motion whose contacts hold and whose flights are ballistic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from mocap2e1.motion import Motion
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Floats
from recipes.posing import Places, locate, solve, to_qpos


@dataclass(frozen=True)
class Key:
    """A pose to pass through. A point with the same place in two keys stays there in between."""

    after: float  # s since the key before
    places: Places
    angles: Mapping[str, float] = field(default_factory=dict)  # by the end of a joint's name
    lean: float = 0.05
    heading: float = 0.0
    gravity: float | None = None  # set in mid-flight; less than 9.81 where the arms push


def perform(robot: Robot, terrain: Terrain, keys: Sequence[Key]) -> Motion:
    poses = gaussian_filter1d(sketch(robot, terrain, keys), 0.8, axis=0, mode="nearest")
    return Motion(to_qpos(poses))


def held(before: Key, after: Key) -> Places:
    return {name: at for name, at in before.places.items() if after.places.get(name) == at}


def sketch(robot: Robot, terrain: Terrain, keys: Sequence[Key]) -> Floats:
    """Return a pose for every frame from the first key to the last."""
    times = np.cumsum([0, *(key.after for key in keys[1:])])
    poses = np.array([_wish(robot, key) for key in keys])
    grounded = [index for index, key in enumerate(keys) if key.gravity is None]
    for index in grounded:
        poses[index] = solve(robot, terrain, poses[index], keys[index].places, poses[index])
    com = _com_path(keys, times, grounded, locate(robot, poses[grounded])[:, -1])
    for index in set(range(len(keys))) - set(grounded):
        places = {**keys[index].places, "com": com(times[index])}
        poses[index, :3] = places["com"]
        poses[index] = solve(robot, terrain, poses[index], places, poses[index])

    clock, frames = np.arange(0, times[-1] + DT, DT).clip(max=times[-1]), [poses[0]]
    for time, wish in zip(clock, PchipInterpolator(times, poses)(clock), strict=True):
        index = max(int(np.searchsorted(times, time)), 1)
        places = {**held(keys[index - 1], keys[index]), "com": com(time)}
        frames.append(solve(robot, terrain, wish, places, frames[-1]))
    return np.array(frames[1:])


def _wish(robot: Robot, key: Key) -> Floats:
    angles = np.array(robot.default_angles)
    for ending, angle in key.angles.items():
        angles[[name.endswith(f"{ending}_joint") for name in JOINT_NAMES]] = angle
    hip = np.nansum([key.places.get(name, (0, 0, 0)) for name in ("hip", "com")], axis=0)
    return np.r_[hip + np.array([0, 0, 0.155]), 0, key.lean, key.heading, angles]


def _com_path(
    keys: Sequence[Key], times: Floats, grounded: list[int], places: Floats
) -> CubicHermiteSpline:
    """Return a smooth path through the grounded keys' centres of mass, a parabola in flight."""
    knots = times[grounded]
    speeds = PchipInterpolator(knots, places).derivative()(knots)
    speeds[[0, -1]] = 0
    for n, (first, last) in enumerate(pairwise(grounded)):
        if last > first + 1:
            duration = knots[n + 1] - knots[n]
            mean = (places[n + 1] - places[n]) / duration
            lost = np.array([0, 0, keys[first + 1].gravity]) * duration / 2
            speeds[n], speeds[n + 1] = mean + lost, mean - lost
    return CubicHermiteSpline(knots, places, speeds)
