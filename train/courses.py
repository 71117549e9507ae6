"""The courses that a policy is scored on. The robot starts at the origin and goes along +x."""

from collections.abc import Callable, Sequence

from numpy.random import Generator

from mocap2e1.terrain import Solid, Terrain

HEIGHTS = {"low": (0.35, 0.45), "mid": (0.55, 0.65), "high": (0.95, 1.05)}
_BAND_DEPTH, _BAND_WIDTH = (0.45, 0.55), 3.0


def _row(
    rng: Generator,
    heights: Sequence[float],
    depth: tuple[float, float] = _BAND_DEPTH,
    width: float = _BAND_WIDTH,
) -> Terrain:
    solids, front = [], rng.uniform(1.5, 3.0)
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


COURSES: dict[str, Callable[[Generator], Terrain]] = {
    "flat": lambda rng: Terrain(),
    **{name: _band(name) for name in HEIGHTS},
    "hybrid": _hybrid,
    "ood": _out_of_range,
    "top": lambda rng: _row(rng, [rng.uniform(*HEIGHTS["high"])], depth=(1, 1), width=1),
    "any": lambda rng: _row(rng, [rng.uniform(0.2, 1.05)], depth=(0.45, 2.0)),
}
