"""Slopes, found as runs of footholds that climb along one plane."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.rests import Rest
from mocap2e1.retarget.ground.signals import length, planar
from mocap2e1.units import FPS, Floats

_GENTLEST, _STEEPEST = 0.07, 0.7  # rise over run; anything gentler is drift
_STEEP_AS_STAIRS = 0.42
_SMALLEST_RISE = 0.2  # m
_FLATNESS = 0.035  # m that a foothold may lie off the plane


@dataclass(frozen=True, eq=False)
class Ramp:
    """A plane through the toes that rested on a slope, with a level at either end."""

    first: int  # the footholds on the slope are those from `first` up to `stop`
    stop: int
    origin: Floats  # (3,) a point on it
    gradient: Floats  # (2,) rise over run

    def height(self, points: Floats) -> Floats:
        """Return the plane's height over (..., 3) points."""
        return np.asarray(self.origin[2] + planar(points - self.origin) @ self.gradient)


def find_ramps(human: HumanMotion, footholds: list[Rest]) -> list[Ramp]:
    """Return the slopes that the footholds climb or descend, in order of time."""
    points = np.array([hold.position for hold in footholds]).reshape(-1, 3)
    ramps: list[Ramp] = []
    for first, stop in sorted([*_climbs(points[:, 2]), *_climbs(-points[:, 2])]):
        ends = human.joint("pelvis")[
            [footholds[first - 1].frames.stop - 1, footholds[stop].frames.start]
        ]
        ramp = _fit(points, first, stop, planar(ends[1] - ends[0]))
        if (
            ramp
            and not _is_drift(footholds[first - 1 : stop + 1])
            and not _is_stairs(human, footholds, ramp)
            and (not ramps or ramps[-1].stop < first)
        ):
            ramps.append(ramp)
    return ramps


def _climbs(heights: Floats) -> Iterator[tuple[int, int]]:
    """Yield the ranges of footholds that lie between the foot and the top of a steady climb."""
    foot = top = 0
    heights = np.append(heights, -np.inf)
    for index, height in enumerate(heights):
        if height > heights[top] + 0.025:
            top = index
        elif height < heights[top] - 0.04 or index - top > 2 or top == foot:
            if top - foot > 3 and heights[top] - heights[foot] > _SMALLEST_RISE:
                yield foot + 1, top
            foot = top = index


def _fit(points: Floats, first: int, stop: int, way: Floats) -> Ramp | None:
    on = points[first:stop]
    origin = on.mean(axis=0)
    # Footholds along a line say nothing of the tilt across it: the added row keeps that level.
    places = np.concatenate([planar(on - origin), np.zeros((1, 2))])
    places[-1] = 4 * np.array([-way[1], way[0]]) / max(float(length(way)), 1e-6)
    gradient = np.linalg.lstsq(places, np.append(on[:, 2] - origin[2], 0))[0]
    ramp = Ramp(first, stop, origin, gradient)
    with_ends = points[first - 1 : stop + 1]
    expected = np.clip(ramp.height(with_ends), *sorted(with_ends[[0, -1], 2]))
    fits = np.abs(expected - with_ends[:, 2]).max() < _FLATNESS
    return ramp if fits and _GENTLEST < length(gradient) < _STEEPEST else None


def _is_drift(holds: list[Rest]) -> bool:
    """Tell whether the planted feet climbed along with the body."""
    seconds = max(holds[-1].frames.start - holds[0].frames.stop, 1) / FPS
    rate = (holds[-1].height - holds[0].height) / seconds
    return bool(np.median([hold.creep for hold in holds[1:-1]]) / rate > 0.5)


def _is_stairs(human: HumanMotion, footholds: list[Rest], ramp: Ramp) -> bool:
    """Tell stairs, whose treads lie on a plane too, by soles that stay level on them."""
    holds = footholds[ramp.first : ramp.stop]
    rises = np.abs(np.diff([hold.height for hold in footholds[ramp.first - 1 : ramp.stop + 1]]))
    if np.median(rises[rises > 0.025]) < 0.1:
        return False
    rest = footholds[max(ramp.first - 6, 0) : ramp.first] + footholds[ramp.stop : ramp.stop + 6]
    level = np.median([_flattest_foot(human, hold)[2] for hold in rest])
    feet = np.array([_flattest_foot(human, hold) for hold in holds])
    tilted = level + planar(feet) @ ramp.gradient
    on_slope = np.abs(feet[:, 2] - tilted) < 0.7 * np.abs(feet[:, 2] - level)
    if length(ramp.gradient) > _STEEP_AS_STAIRS:  # people come down stairs on their toes
        return not (on_slope & (tilted < level)).mean() > 0.6
    return bool((np.abs(feet[:, 2] - level) < 0.5 * np.abs(tilted - level)).mean() > 0.5)


def _flattest_foot(human: HumanMotion, hold: Rest) -> Floats:
    """Return the vector from toe to ankle when the heel was lowest."""
    feet = human.joint(hold.neighbour("ankle"))[hold.frames] - human.joint(hold.joint)[hold.frames]
    return np.asarray(feet[np.argsort(feet[:, 2])[len(feet) // 5]])
