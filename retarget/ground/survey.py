"""Everything that a whole take says about the ground, short of the obstacles' outlines."""

from dataclasses import dataclass, field, replace

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.drift import height_error, lowered, restore_jumps, standing_creep
from mocap2e1.retarget.ground.footholds import find_footholds
from mocap2e1.retarget.ground.levels import LARGEST_SLIP, Visit, find_slips, find_visits, toe_height
from mocap2e1.retarget.ground.ramps import Ramp, find_ramps
from mocap2e1.retarget.ground.rests import TOE_HEIGHT, Rest, rest_speed
from mocap2e1.retarget.ground.signals import overlap, widened
from mocap2e1.retarget.ground.supports import Support, find_supports
from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS, Floats

_MISFIT = 0.2  # m between a foothold and a given terrain; anything less is taken for drift
_PROBES = 0.12 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])

Fault = tuple[slice, float]
"""Some frames, and by how many metres the height is wrong in them."""


@dataclass(frozen=True, eq=False)
class Slope:
    """A ramp's surface, between the levels at its ends."""

    holds: list[Rest]
    ramp: Ramp
    low: float
    high: float

    @property
    def frames(self) -> slice:
        return slice(self.holds[0].frames.start, self.holds[-1].frames.stop)

    def level(self, hold: Rest) -> float:
        return float(np.clip(self.ramp.height(hold.position), self.low, self.high))

    def carries(self, rest: Rest) -> bool:
        """Tell whether a hand or knee rests on the slope, short of the level at its top."""
        surface = self.ramp.height(rest.position)
        during = widened(self.frames, 5 * FPS)
        on_it = surface < self.high and abs(rest.height - surface) < 0.18
        return bool(on_it and overlap(rest.frames, during))


@dataclass(frozen=True, eq=False)
class Survey:
    """What carried a person, and where. Lists are in order of time."""

    human: HumanMotion  # free of drift
    footholds: list[Rest]
    visits: list[Visit] = field(default_factory=list)
    slopes: list[Slope] = field(default_factory=list)
    supports: list[Support] = field(default_factory=list)  # hands, knees and seat, above the floor
    slips: list[Fault] = field(default_factory=list)  # where the capture's height jumps
    misfits: list[Fault] = field(default_factory=list)  # where feet stand off a given terrain


def survey(human: HumanMotion, terrain: Terrain | None, keep_drift: bool = False) -> Survey:
    """Find what carried the person, and take the drift out against that or a given terrain."""
    if keep_drift:
        return _survey(human, terrain, keep_drift)
    human = lowered(human, standing_creep(human))
    take = _survey(human, terrain, keep_drift)
    restored = restore_jumps(human, take.visits) if terrain is None else human
    return take if restored is human else _survey(restored, terrain, keep_drift)


def _survey(human: HumanMotion, terrain: Terrain | None, keep_drift: bool) -> Survey:
    limit = rest_speed(human)
    holds = find_footholds(human, limit)
    ramps = find_ramps(human, holds)
    visits = find_visits(holds, ramps, keep_drift)
    levels = {hold: visit.level for visit in visits for hold in visit.holds}
    slopes = [_slope(ramp, holds, levels) for ramp in ramps]
    heights = levels | {hold: slope.level(hold) for slope in slopes for hold in slope.holds}
    slopes = [slope for slope in slopes if slope.high > slope.low]

    points = np.array([hold.position for hold in holds]).reshape(-1, 3)
    surfaces, misfits = np.array([heights[hold] for hold in holds]), []
    if terrain is not None and not terrain.solids:
        return Survey(_grounded(human, holds, points[:, 2] - toe_height(visits), keep_drift), holds)
    if terrain is not None:
        surfaces, gaps = _surfaces_near(terrain, points, surfaces)
        misfits = [
            (h.frames, float(gap)) for h, gap in zip(holds, gaps, strict=True) if abs(gap) > _MISFIT
        ]
    human = _grounded(human, holds, points[:, 2] - surfaces - toe_height(visits), keep_drift)

    supports = [
        support
        for support in find_supports(human, holds, levels, limit)
        if not any(slope.carries(support.rest) for slope in slopes)
    ]
    slips = [
        (slice(holds[index - 1].frames.stop, holds[index].frames.start), float(slip))
        for index, slip in enumerate(find_slips(holds))
        if abs(slip) > LARGEST_SLIP and not keep_drift
    ]
    return Survey(human, holds, visits, slopes, supports, slips, misfits)


def _grounded(human: HumanMotion, holds: list[Rest], errors: Floats, keep: bool) -> HumanMotion:
    return human if keep else lowered(human, height_error(holds, errors, len(human)))


def _slope(ramp: Ramp, holds: list[Rest], levels: dict[Rest, float]) -> Slope:
    """Move a ramp from the toes' measured heights to the surface's true ones."""
    ends = holds[ramp.first - 1], holds[ramp.stop]
    error = np.mean([hold.height - levels[hold] for hold in ends])
    surface = replace(ramp, origin=ramp.origin - np.array([0, 0, error]))
    low, high = sorted(levels[hold] for hold in ends)
    return Slope(holds[ramp.first : ramp.stop], surface, low, high)


def _surfaces_near(terrain: Terrain, toes: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Return the heights of the surfaces that (N, 3) toes rest on, and how far above them they are.

    A toe may overhang an edge or touch a riser, so the ground around it counts as well; and either
    its measured height or its inferred level may be the better guide.
    """
    guesses = np.column_stack([toes[:, 2] - TOE_HEIGHT, levels])[..., None]  # (N, 2, 1)
    starts = np.repeat((toes[:, None] + _PROBES)[:, None], 2, axis=1)
    starts[..., 2] = guesses + 0.25
    surfaces = np.maximum(starts[..., 2] - terrain.cast_rays(starts, (0, 0, -1)), 0)
    surfaces[..., 1:] = np.where(  # on a slope, the ground straight below is the one
        np.abs(surfaces[..., 1:] - surfaces[..., :1]) < 0.08, surfaces[..., :1], surfaces[..., 1:]
    )
    gaps = (guesses - surfaces).reshape(len(toes), 2 * len(_PROBES))
    best = np.arange(len(toes)), np.abs(gaps).argmin(axis=1)
    return surfaces.reshape(gaps.shape)[best], gaps[best]
