"""A recording as its file gives it: the file's own names, axes, units and rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap2e1.mocap.options import Axis
from mocap2e1.mocap.rotations import turned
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
    local: Callable[[int, Frames], Placement]  # a bone's place in its parent's frame, with scale

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(bone)
        return children

    def lineage(self, bone: int) -> list[int]:
        """Return the bones from the root down to `bone`, itself included."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line[::-1]

    def descendants(self, bone: int) -> list[int]:
        """Return the bones below `bone`, nearest first."""
        found = list(self.children[bone])
        for each in found:
            found += self.children[each]
        return found

    def pose(self, bones: Sequence[int], frames: Frames) -> Placement:
        """Return the world positions (T, len(bones), 3) and rotations (T, len(bones), 3, 3)."""
        count = len(range(self.frame_count)[frames] if isinstance(frames, slice) else frames)
        world: dict[int, Placement] = {
            -1: (np.zeros((count, 3)), np.tile(np.eye(3), (count, 1, 1)))
        }
        for bone in sorted({each for tip in bones for each in self.lineage(tip)}):
            origin, axes = world[self.parents[bone]]
            offset, turn = self.local(bone, frames)
            world[bone] = origin + turned(axes, offset), axes @ turn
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
class Markers:
    """Markers on the skin."""

    names: Sequence[str]
    positions: Floats  # (T, len(names), 3), NaN or zero where a marker was not seen

    @property
    def frame_count(self) -> int:
        return len(self.positions)


@dataclass(frozen=True, eq=False)
class Take:
    """What a format's parser returns. `None` marks what the file does not say."""

    body: Rig | Points | Markers
    fps: float | None = None
    unit: float | None = None  # m
    up: Axis | None = None
    usual_fps: tuple[float, str] | None = None  # of files like this one, and whose custom that is


def spread(frame_count: int, most: int) -> Ints:
    """Return up to `most` frames, spread evenly over a take."""
    return np.linspace(0, frame_count - 1, min(most, frame_count)).round().astype(int)
