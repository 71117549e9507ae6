"""The courses that a policy is scored on. The robot starts at the origin and goes along +x."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mocap2e1.errors import UserError
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train.own_course import read_course
from mocap2e1.units import Vec3

HEIGHTS = {"low": (0.35, 0.45), "mid": (0.55, 0.65), "high": (0.95, 1.05)}
_BAND_DEPTH, _BAND_WIDTH = (0.45, 0.55), 3.0
_RUN_UP = (1.5, 3.0)
_WAYS = ((0, (0, 0)), (0, (0.3, 1.2)), (0, (-0.6, -0.3)), (1, (0.2, 0.35)), (2, (0.4, 0.9)))


def _row(
    rng: Generator,
    heights: Sequence[float],
    depth: tuple[float, float] = _BAND_DEPTH,
    width: float = _BAND_WIDTH,
) -> Terrain:
    solids, front = [], rng.uniform(*_RUN_UP)
    for height in heights:
        length = rng.uniform(*depth)
        solids.append(Solid.block((front + length / 2, 0), (length, width, height)))
        front += length + rng.uniform(2.5, 3.5)
    return Terrain(tuple(solids))


def _band(name: str) -> Callable[[Generator], Terrain]:
    return lambda rng: _row(rng, [rng.uniform(*HEIGHTS[name])])


def _hybrid(rng: Generator) -> Terrain:
    return _row(rng, [rng.uniform(*span) for span in rng.permutation(list(HEIGHTS.values()))])


def _out_of_range(rng: Generator) -> Terrain:
    (lowest, highest), beyond = rng.choice(list(HEIGHTS.values())), rng.uniform(0.01, 0.03)
    return _row(rng, [rng.choice([lowest - beyond, highest + beyond])])


def _forward(rng: Generator) -> Vec3:
    return rng.uniform(0.6, 1.0), 0, 0


def _any_way(rng: Generator) -> Vec3:
    """Stand, walk forward or backward, sidestep, or turn on the spot."""
    part, speeds = _WAYS[rng.integers(len(_WAYS))]
    forward, left, turn = (
        np.eye(3)[part] * rng.uniform(*speeds) * (rng.choice([-1, 1]) if part else 1)
    )
    return forward, left, turn


class Course(NamedTuple):
    """Draws each episode's terrain, and its forward, left and turning speeds."""

    terrain: Callable[[Generator], Terrain]
    command: Callable[[Generator], Vec3] = _forward


COURSES = {
    "flat": Course(lambda rng: Terrain()),
    "steering": Course(lambda rng: Terrain(), _any_way),
    **{name: Course(_band(name)) for name in HEIGHTS},
    "hybrid": Course(_hybrid),
    "ood": Course(_out_of_range),
    "top": Course(lambda rng: _row(rng, [rng.uniform(*HEIGHTS["high"])], depth=(1, 1), width=1)),
    "any": Course(lambda rng: _row(rng, [rng.uniform(0.2, 1.05)], depth=(0.45, 2.0))),
}


def course_named(name: Path | str) -> Course:
    """Return one of `COURSES`, or else the course in that file."""
    if isinstance(name, str) and name.lower() in COURSES:
        return COURSES[name.lower()]
    if not Path(name).suffix:
        raise UserError(f"there is no course {str(name)!r}. Choose from {', '.join(COURSES)}")
    own = read_course(name)
    return Course(lambda rng: own.shifted((rng.uniform(*_RUN_UP), 0, 0)))
