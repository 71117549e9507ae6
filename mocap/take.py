"""A recording as its file gives it: the file's own names, axes, units and rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mocap2e1.mocap.options import Axis
from mocap2e1.units import Floats, Ints

Frames = slice | Ints
Placement = tuple[Floats, Floats]
"""Positions (T, 3) and rotations (T, 3, 3). Either may drop its first axis if it is constant."""


@dataclass(frozen=True, eq=False)
class Rig:
    """A tree of bones, posed on demand so that fingers, faces and props cost nothing."""

    names: Sequence[str]
    parents: Sequence[int]  # -1 for a root; a parent comes before its children
    frame_count: int
    local: Callable[[int, Frames], Placement]  # a bone's place in its parent's frame

    def lineage(self, bone: int) -> list[int]:
        """Return the bones from the root down to `bone`, itself included."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line[::-1]

    def pose(self, bones: Sequence[int], frames: Frames) -> Placement:
        """Return the world positions (T, len(bones), 3) and rotations (T, len(bones), 3, 3)."""
        count = len(np.arange(self.frame_count)[frames])
        world = {-1: (np.zeros((count, 3)), np.tile(np.eye(3), (count, 1, 1)))}
        for bone in sorted({each for bone in bones for each in self.lineage(bone)}):
            origin, axes = world[self.parents[bone]]
            offset, turn = self.local(bone, frames)
            world[bone] = origin + np.einsum("...ij,...j->...i", axes, offset), axes @ turn
        positions, rotations = zip(*(world[bone] for bone in bones), strict=True)
        return np.stack(positions, axis=1), np.stack(rotations, axis=1)


@dataclass(frozen=True, eq=False)
class Points:
    """Joint centres with no rotations and no hierarchy."""

    names: Sequence[str]
    positions: Floats  # (T, len(names), 3)

    @property
    def frame_count(self) -> int:
        return len(self.positions)


@dataclass(frozen=True, eq=False)
class Take:
    """What a format's parser returns. `None` marks what the file does not say."""

    path: Path
    body: Rig | Points
    fps: float | None = None
    unit: float | None = None  # m
    up: Axis | None = None
    decisions: dict[str, str] = field(default_factory=dict)
