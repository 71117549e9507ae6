"""Turn a take into the stretches that become motions, each with its contacts and terrain."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.errors import UserError
from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.drift import lowered, restore_travel
from mocap2e1.retarget.ground.obstacles import build_terrain
from mocap2e1.retarget.ground.signals import overlap
from mocap2e1.retarget.ground.splitting import find_traversals, split, with_traversals
from mocap2e1.retarget.ground.survey import Survey, survey
from mocap2e1.retarget.ground.touch import find_contacts
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, FPS


@dataclass(frozen=True, eq=False)
class Stretch:
    """Part of a take, with the ground that it happens on, in the person's metres."""

    start: float  # s, from the take's first frame
    end: float
    human: HumanMotion  # free of drift
    contacts: Contacts
    terrain: Terrain


class GroundError(UserError):
    """A take cannot be put on any ground. The message gives the time and the cause."""


def find_stretches(
    human: HumanMotion,
    terrain: Terrain | None = None,
    start: float | None = None,
    end: float | None = None,
    *,
    clock: float = 0.0,
) -> list[Stretch]:
    """Return a take's traversals and flat stretches, in order of time.

    Args:
        human: The whole take. All of it is evidence, whichever part is asked for.
        terrain: The true terrain. Without it, the obstacles are inferred from the motion.
        start: Seconds from the first frame. With this or `end`, the result is that one stretch.
        end: Seconds from the first frame.
        clock: The file's time at the first frame, which messages add to the times that they give.

    Raises:
        GroundError: The times pick no motion, the capture's height jumps, or the feet do not
            stand on the given terrain.
    """
    picked = _pick(human, start, end, clock)
    take = survey(restore_travel(human), terrain)
    _refuse_faults(take, picked, clock)
    if take.slips:  # outside what was picked: the evidence ends there
        first = max((at.stop for at, _ in take.slips if at.stop <= picked.start), default=0)
        stop = min((at.start for at, _ in take.slips if at.start >= picked.stop), default=None)
        take, picked = (
            survey(human[first:stop], terrain),
            slice(picked.start - first, picked.stop - first),
        )
    else:
        first = 0
    traversals = find_traversals(take)
    pieces = split(take.human, traversals) if start is None and end is None else [picked]
    return [_stretch(take, frames, traversals, terrain, first) for frames in pieces]


def _pick(human: HumanMotion, start: float | None, end: float | None, clock: float) -> slice:
    first, last = np.clip([start or 0, np.inf if end is None else end], 0, human.duration) * FPS
    if not np.round(last) - np.round(first) >= 1:  # NaN too
        raise GroundError(
            f"no motion lies between the start and the end: the take runs from {clock:.2f} "
            f"to {clock + human.duration:.2f} s"
        )
    return slice(round(first), round(last) + 1)


def _refuse_faults(take: Survey, picked: slice, clock: float) -> None:
    for frames, rise in take.slips:
        if overlap(frames, picked):
            begins, ends = clock + frames.start * DT, clock + frames.stop * DT
            raise GroundError(
                f"the capture's height is broken at {begins:.1f} s: a planted foot "
                f"{'rises' if rise > 0 else 'sinks'} by {abs(rise):.2f} m without taking a step. "
                f"Record the take again, or pick a part with --end {begins - 0.1:.1f} or "
                f"--start {ends + 0.1:.1f}"
            )
    for frames, gap in take.misfits:
        if overlap(frames, picked):
            raise GroundError(
                f"the terrain does not fit the motion: at {clock + frames.start * DT:.1f} s a foot "
                f"stands {abs(gap):.2f} m {'above' if gap > 0 else 'below'} its surface. Export the "
                "mesh in the clip's units and axes, or leave --terrain out to have it inferred"
            )


def _stretch(
    take: Survey, frames: slice, traversals: list[slice], terrain: Terrain | None, offset: int
) -> Stretch:
    human = take.human[frames]
    if terrain is None and any(overlap(span, frames) for span in traversals):
        terrain = build_terrain(take, with_traversals(frames, traversals, len(take.human)))
    elif terrain is None:  # level ground, though perhaps upstairs
        levels = [visit.level for visit in take.visits if overlap(visit.frames, frames)]
        human, terrain = lowered(human, min(levels, default=0)), Terrain()
    start, end = (offset + frames.start) * DT, (offset + frames.stop - 1) * DT
    return Stretch(start, end, human, find_contacts(human, terrain), terrain)
