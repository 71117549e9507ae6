"""Turn a take into the stretches that become motions, each with its contacts and terrain."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.calibration import without_calibration
from mocap2e1.retarget.ground.decisions import (
    describe_calibration,
    describe_drift,
    describe_terrain,
)
from mocap2e1.retarget.ground.drift import lowered, restore_travel
from mocap2e1.retarget.ground.faults import GroundError, refuse_faults, sound_part
from mocap2e1.retarget.ground.obstacles import build_solids
from mocap2e1.retarget.ground.signals import overlap, planar, widened
from mocap2e1.retarget.ground.splitting import find_traversals, split
from mocap2e1.retarget.ground.survey import Survey, survey
from mocap2e1.retarget.ground.touch import find_contacts
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import DT, FPS, Floats

_CONTEXT = 15 * FPS  # frames of a traversal, before and after a stretch, that shape its obstacles
_REACH = 0.5  # m from the body; an obstacle farther away belongs to another stretch


@dataclass(frozen=True, eq=False)
class Stretch:
    """Part of a take, with the ground that it happens on, in the person's metres."""

    start: float  # s, from the take's first frame
    end: float
    human: HumanMotion  # free of drift
    contacts: Contacts
    terrain: Terrain
    decisions: dict[str, str]  # what was inferred or corrected, in words


def find_stretches(
    human: HumanMotion,
    terrain: Terrain | None = None,
    start: float | None = None,
    end: float | None = None,
    *,
    keep_drift: bool = False,
    clock: float = 0.0,
) -> list[Stretch]:
    """Return a take's traversals and flat stretches, in order of time.

    Args:
        human: The whole take. All of it is evidence, whichever part is asked for.
        terrain: The true terrain. Without it, the obstacles are inferred from the motion. One
            without solids declares the take flat, whatever its heights say.
        start: Seconds from the first frame. With this or `end`, the result is that one stretch.
        end: Seconds from the first frame.
        keep_drift: Take the capture's heights and travel as true.
        clock: The file's time at the first frame, which messages add to the times that they give.

    Raises:
        GroundError: The times pick no motion, the capture's height jumps, or the feet do not
            stand on the given terrain.
    """
    picked = _pick(human, start, end, clock)
    moved = human if keep_drift else restore_travel(human)
    take = survey(moved, terrain, keep_drift)
    refuse_faults(take, picked, clock)
    sound = sound_part(take, picked)
    if take.slips:
        human, take = human[sound], survey(moved[sound], terrain)
    traversals = find_traversals(take)
    if start is None and end is None:
        kept = without_calibration(take.human, traversals)
        pieces, dropped = split(take, traversals, kept), describe_calibration(kept, len(human))
    else:
        pieces, dropped = [slice(picked.start - sound.start, picked.stop - sound.start)], {}

    def stretch(frames: slice) -> Stretch:
        if terrain is None:
            motion, ground = _infer(take, frames, traversals)
        else:
            motion, ground = take.human[frames], terrain
        decisions = {
            "terrain": describe_terrain(ground, given=terrain is not None),
            "drift": describe_drift(human[frames], motion),
            **dropped,
        }
        first, last = sound.start + frames.start, sound.start + frames.stop - 1
        contacts = find_contacts(motion, ground)
        return Stretch(first * DT, last * DT, motion, contacts, ground, decisions)

    return [stretch(frames) for frames in pieces]


def _pick(human: HumanMotion, start: float | None, end: float | None, clock: float) -> slice:
    first, last = np.clip([start or 0, np.inf if end is None else end], 0, human.duration) * FPS
    if not np.round(last) - np.round(first) >= 1:  # NaN too
        raise GroundError(
            f"no motion lies between the start and the end: the take runs from {clock:.2f} "
            f"to {clock + human.duration:.2f} s"
        )
    return slice(round(first), round(last) + 1)


def _infer(take: Survey, frames: slice, traversals: list[slice]) -> tuple[HumanMotion, Terrain]:
    """Return some frames of the motion, and the obstacles within its reach."""
    human = take.human[frames]
    crossed = [span for span in traversals if overlap(span, frames)]
    if not crossed:  # level ground, though perhaps upstairs
        levels = [visit.level for visit in take.visits if overlap(visit.frames, frames)]
        return lowered(human, min(levels, default=0)), Terrain()
    context = widened(frames, _CONTEXT)
    evidence = slice(
        min(frames.start, max(crossed[0].start, context.start)),
        max(frames.stop, min(crossed[-1].stop, context.stop)),
    )
    body = human.positions[:: FPS // 10].reshape(-1, 3)
    solids = build_solids(take, evidence)
    return human, Terrain(tuple(solid for solid in solids if _is_within_reach(solid, body)))


def _is_within_reach(solid: Solid, body: Floats) -> bool:
    low, high = solid.vertices.min(axis=0), solid.vertices.max(axis=0)
    return bool(planar(np.maximum(low - body, body - high)).max(axis=1).min() < _REACH)
