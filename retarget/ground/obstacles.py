"""Build the boxes and ramps that carried a person through part of a take."""

import numpy as np

from mocap2e1.retarget.ground.outlines import FreeSpace, Outline, fit_outline, places, unit
from mocap2e1.retarget.ground.signals import overlap
from mocap2e1.retarget.ground.survey import Slope, Survey
from mocap2e1.retarget.ground.tops import Top, find_tops, foot_direction, merge
from mocap2e1.terrain import Solid
from mocap2e1.units import Floats

_ALONG_SOLE = np.array([0, -0.09, -0.18])  # m from the toe
_ALIKE = np.radians(25)  # a step that faces within this of the one above is built square to it
_RAMP_MARGIN = 0.45  # m beside the outermost footholds, and beyond the crest


def build_solids(take: Survey, frames: slice) -> list[Solid]:
    """Return the obstacles that the person used in some frames, clear of the body throughout."""
    ramps = [_ramp(slope) for slope in take.slopes if overlap(slope.frames, frames)]
    tops = find_tops(take, frames)
    if not tops:
        return ramps
    origin, heading = tops[0].loaded[0], unit(tops[0].ways[0])
    free = FreeSpace.swept_by(take.human[frames], _soles(take, frames), origin, heading)
    return _boxes(merge(tops, free), free) + ramps


def _soles(take: Survey, frames: slice) -> Floats:
    """Return (N, 3) points on the surfaces under the planted feet."""
    points = [
        (point.real, point.imag, visit.level)
        for visit in take.visits
        for hold in visit.holds_in(frames)
        for point in places(hold.position) + _ALONG_SOLE * foot_direction(take.human, hold)
    ]
    return np.reshape(points, (-1, 3))


def _boxes(tops: list[Top], free: FreeSpace) -> list[Solid]:
    """Outline the tops from the highest down, so that each step is built against the next."""
    built: list[tuple[float, Outline]] = []
    for top in sorted(tops, key=lambda top: -top.level):
        wanted, heading = [top.wanted], top.heading
        for start, end in top.steps_up[:8]:
            stride = np.linspace(start, end, 20)
            for level, above in built:
                if level > top.level and (inside := stride[above.covers(stride)]).size:
                    wanted.append(inside[:1])
                    if abs(np.angle((heading / above.heading) ** 4)) < 4 * _ALIKE:
                        heading = 3 * top.along(above.heading)
        outline = fit_outline(top.loaded, np.concatenate(wanted), top.level, heading, free)
        built.append((top.level, outline))
    return [outline.solid(level) for level, outline in reversed(built)]


def _ramp(slope: Slope) -> Solid:
    """Return a wedge under a slope's holds, with a short landing that meets the level above."""
    ramp, gradient = slope.ramp, complex(*slope.ramp.gradient)
    origin, uphill = places(ramp.origin), unit(gradient)
    across = ((places(np.array([hold.position for hold in slope.holds])) - origin) / uphill).imag
    foot, crest = ((level - ramp.origin[2]) / abs(gradient) for level in (slope.low, slope.high))
    end = crest + _RAMP_MARGIN
    side = [(foot, 0), (foot, slope.low), (crest, slope.high), (end, slope.high), (end, 0)]
    corners = [
        (origin + uphill * complex(along, aside), height)
        for along, height in dict.fromkeys(side)
        for aside in (across.min() - _RAMP_MARGIN, across.max() + _RAMP_MARGIN)
    ]
    return Solid(np.array([(place.real, place.imag, height) for place, height in corners]))
