"""Fill in the frames in which a marker was not seen, or was mistaken."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from mocap2e1.mocap.rotations import length, normalized, turned
from mocap2e1.mocap.take import spread
from mocap2e1.units import Bools, Floats

LONGEST_BLIND_GAP = 0.5
"""The longest gap, in seconds, that is bridged with no neighbours to go by."""

_NEIGHBOURS = 6
# As shares of the body's size.
_RIGID, _STRAY, _NEAR = 0.02, 0.06, 0.3


def drop_strays(positions: Floats, segments: Sequence[Sequence[int]]) -> None:
    """Hide a marker wherever most others on its segments say that its label has gone astray."""
    sample, size = _sample(positions)
    pairs = {pair for segment in segments for pair in combinations(sorted(segment), 2)}
    votes = np.zeros(positions.shape[:2], np.int8)
    for a, b in pairs:
        if len(known := _distances(sample, a, b)):
            error = np.abs(length(positions[:, a] - positions[:, b]) - np.median(known))
            votes[:, [a, b]] += np.nan_to_num(np.sign(error - _STRAY * size)).astype("i1")[:, None]
    positions[votes > 0] = np.nan


def fill_gaps(positions: Floats, markers: Sequence[int], fps: float) -> None:
    """Fill, in place, what can be filled of the NaN in some markers of (T, M, 3) positions.

    A hidden marker rides on three that keep their distance from it, or else on one. What is left
    is interpolated, if it is short.
    """
    sample, size = _sample(positions)
    hidden = [marker for marker in markers if not seen(positions[:, marker]).all()]
    gappy = {marker: _neighbours(sample, marker, size) for marker in hidden}
    for _ in range(2):  # a marker that was filled can carry another
        for marker, neighbours in gappy.items():
            for trio in sorted(combinations(neighbours, 3), key=lambda t: neighbours.index(t[2])):
                if not seen(positions[:, marker]).all():
                    _ride(positions[:, marker], *(positions[:, each] for each in trio))
    longest = round(LONGEST_BLIND_GAP * fps)
    for marker, neighbours in gappy.items():
        path = positions[:, marker]
        for carrier in neighbours[:3]:
            offsets = _bridged(path - positions[:, carrier], 2 * longest)
            np.copyto(path, positions[:, carrier] + offsets, where=~seen(path)[:, None])
        path[:] = _bridged(path, longest)


def seen(path: Floats) -> Bools:
    return np.isfinite(path[..., 0])


def _sample(positions: Floats) -> tuple[Floats, float]:
    """Return some frames in which markers are seen, and the size of the body in them."""
    frames = np.flatnonzero(seen(positions).any(axis=1))
    sample = positions[frames[spread(len(frames), 300)]]
    extents = np.fmax.reduce(sample, axis=1) - np.fmin.reduce(sample, axis=1)
    return sample, float(np.median(length(extents)))


def _distances(sample: Floats, a: int, b: int) -> Floats:
    """Return the distances between two markers in the frames that show both."""
    distances = length(sample[:, a] - sample[:, b])
    return distances[np.isfinite(distances)]


def _neighbours(sample: Floats, marker: int, size: float) -> list[int]:
    """Return the markers that best keep their distance from one, the best first."""
    ranked = []
    for other in range(sample.shape[1]):
        known = _distances(sample, marker, other)
        usable = other != marker and len(known) > 2
        if usable and known.std() < _RIGID * size and known.mean() < _NEAR * size:
            ranked.append((known.std() + 0.005 * known.mean(), other))
    return [other for _, other in sorted(ranked)[:_NEIGHBOURS]]


def _ride(path: Floats, a: Floats, b: Floats, c: Floats) -> None:
    """Fill a path from its place among three others, blending the places at each gap's ends."""
    carried, visible = seen(a) & seen(b) & seen(c), seen(path)
    hidden, known = np.flatnonzero(carried & ~visible), np.flatnonzero(carried & visible)
    if not len(hidden) or not len(known):
        return
    after = np.unique(np.searchsorted(known, hidden))
    ends = known[np.unique(np.clip([after - 1, after], 0, len(known) - 1))]
    frames = np.concatenate([ends, hidden])
    along = normalized(b[frames] - a[frames])
    normal = np.cross(along, normalized(c[frames] - a[frames]))
    if np.median(length(normal)) < 0.25:  # nearly on one line
        return
    axes = np.stack([along, normalized(normal), np.cross(along, normalized(normal))], axis=1)
    places = turned(axes[: len(ends)], path[ends] - a[ends])
    blended = np.column_stack([np.interp(hidden, ends, values) for values in places.T])
    path[hidden] = a[hidden] + turned(axes[len(ends) :].mT, blended)


def _bridged(path: Floats, longest: int) -> Floats:
    """Return a path with its inner gaps of up to `longest` frames bridged by cubics."""
    known, path = np.flatnonzero(seen(path)), path.copy()
    gaps = np.diff(known) - 1
    for index in np.flatnonzero((gaps > 0) & (gaps <= longest)):
        earlier, start, stop, later = known[np.clip(index + np.array([-3, 0, 1, 4]), 0, len(gaps))]
        chord, span = path[stop] - path[start], stop - start
        leaving = (path[start] - path[earlier]) * span / max(start - earlier, 1) - chord
        arriving = (path[later] - path[stop]) * span / max(later - stop, 1) - chord
        s = np.arange(span)[:, None] / span
        path[start:stop] = path[start] + s * (chord + (1 - s) * ((1 - s) * leaving - s * arriving))
    return path
