"""What a library offers training, what it lacks, and which entries deserve a second look."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap2e1.library.summary import Damaged, Summary, readable
from mocap2e1.terrain import TERRAIN_CLASSES, TerrainClass
from mocap2e1.terrain.classes import STEP_LIMITS

HEIGHT_RANGES: dict[TerrainClass, tuple[float, float]] = dict(
    zip(("low", "mid", "high"), pairwise((*STEP_LIMITS, 1.0)), strict=True)
)
"""The obstacle heights, in metres, that each class's references should span."""

REACH = 0.1
"""A reference stands for obstacles up to this much higher or lower, in metres."""

THIN_MARGINS = {"torque_margin": 0.05, "speed_margin": 0.05, "robust": 0.9}
"""An entry is flagged if one of these measures lies below its figure."""

_ALIKE_SIGNATURE, _ALIKE_HEIGHT = 0.15, 0.02

Summaries = Iterable[Summary | Damaged]


@dataclass(frozen=True)
class ClassCoverage:
    """One terrain class. All but `unused` counts only what training uses."""

    terrain_class: TerrainClass
    entries: int
    seconds: float
    heights: tuple[float, ...]  # m, each once, rising
    unused: int  # entries that are unrefined or rejected


def coverage(summaries: Summaries) -> list[ClassCoverage]:
    """Return flat, low, mid and high, and any other class that has entries."""
    whole, rows = readable(summaries), []
    for terrain_class in TERRAIN_CLASSES:
        members = [summary for summary in whole if summary.terrain_class == terrain_class]
        used = [summary for summary in members if summary.trainable]
        if members or terrain_class in ("flat", *HEIGHT_RANGES):
            heights = tuple(sorted({round(summary.height, 2) for summary in used} - {0}))
            seconds = round(sum(summary.duration for summary in used), 2)
            unused = len(members) - len(used)
            rows.append(ClassCoverage(terrain_class, len(used), seconds, heights, unused))
    return rows


def gaps(summaries: Summaries) -> list[str]:
    """Name each class without a reference, and each span of heights with none near."""
    found = []
    for row in coverage(summaries):
        missing = f"no {row.terrain_class.capitalize()} reference"
        if not row.entries:
            found.append(missing + f" ({row.unused} unrefined or rejected)" * (row.unused > 0))
        elif span := HEIGHT_RANGES.get(row.terrain_class):
            heights = [
                height for height in row.heights if span[0] - REACH < height < span[1] + REACH
            ]
            starts = [span[0], *(height + REACH for height in heights)]
            ends = [*(height - REACH for height in heights), span[1]]
            found += [
                f"{missing} for {start:.2f}-{end:.2f} m"
                for start, end in zip(starts, ends, strict=True)
                if end - start > 0.015
            ]
    return found


def near_duplicates(summaries: Summaries) -> dict[str, str]:
    """Map each entry that adds little to the entry that it resembles. Rejected ones are left out.

    Two entries are alike if they have the same class and height, and their joints and base move
    about the same way on average. Of the two, the refined or else the longer one is the original.
    """
    ranked = sorted(
        (summary for summary in readable(summaries) if summary.verdict != "reject"),
        key=lambda summary: (not summary.refined, -summary.frames, summary.name),
    )
    signatures = np.array([summary.signature for summary in ranked])
    heights = np.array([summary.height for summary in ranked])
    classes = np.array([TERRAIN_CLASSES.index(summary.terrain_class) for summary in ranked])
    squares = np.square(signatures).sum(axis=-1)
    original = np.ones(len(ranked), bool)
    found = {}
    for row, summary in enumerate(ranked):
        apart = squares[:row] + squares[row] - 2 * signatures[:row] @ signatures[row]
        alike = original[:row] & (apart < _ALIKE_SIGNATURE**2) & (classes[:row] == classes[row])
        alike &= np.abs(heights[:row] - summary.height) < _ALIKE_HEIGHT
        if alike.any():
            original[row] = False
            found[summary.name] = ranked[int(alike.argmax())].name
    return found


def thin_margins(summaries: Summaries) -> dict[str, dict[str, float]]:
    """Return, for each entry that training uses and that has any, its measures that are thin."""
    thin = {
        summary.name: {
            key: value
            for key, least in THIN_MARGINS.items()
            if (value := summary.measures.get(key, least)) < least
        }
        for summary in readable(summaries)
        if summary.trainable
    }
    return {name: measures for name, measures in thin.items() if measures}
