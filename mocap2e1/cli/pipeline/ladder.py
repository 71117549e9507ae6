"""The heights by which refinement gets from a demonstration's own obstacle to the asked one."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil

import numpy as np

from mocap2e1.library import Entry, Summary
from mocap2e1.terrain.classes import classify

NATURAL_HEIGHT = "natural height"
"""The setting that holds a re-fitted entry's largest step as the person took it."""

_LARGEST_STEP = 0.1  # m


def steps_towards(entry: Entry) -> list[Entry]:
    """Return the entry re-fitted to each height on its way, from the natural one on.

    There are none if it was not re-fitted, or only a little.
    """
    natural, asked = entry.settings.get(NATURAL_HEIGHT), entry.height
    if not (isinstance(natural, float) and entry.human and entry.contacts):
        return []
    from mocap2e1.retarget import retarget

    count, steps = ceil(abs(asked - natural) / _LARGEST_STEP), []
    for height in np.linspace(natural, asked, count, endpoint=False).round(2) if count > 1 else ():
        fitted = retarget(
            entry.human, entry.contacts, entry.terrain, entry.robot, obstacle_height=height
        )
        settings = {key: value for key, value in entry.settings.items() if key != NATURAL_HEIGHT}
        step = replace(
            entry,
            name=f"{entry.name}-via{height:g}",
            source=replace(entry.source, recipe=""),
            settings=settings | {"obstacle_height": float(height)},
            terrain=fitted.terrain,
            derived_class=classify(fitted.terrain, fitted.motion.qpos[:, :3]),
            class_override=None,
            retargeted=fitted.motion,
            human=fitted.human,
            contacts=fitted.contacts,
            failure=None,
            measures=fitted.measures,
        )
        steps.append(step)
    return steps


def has_failed(step: Entry, filed: Iterable[Summary]) -> bool:
    """Return whether the same stretch of the same clip has failed at this step's height."""
    return any(
        replace(other.source, recipe="") == step.source and abs(other.height - step.height) < 0.01
        for other in filed
        if other.failure
    )
