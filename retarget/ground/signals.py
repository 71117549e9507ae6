"""Small operations on signals sampled at the motion's rate."""

import numpy as np

from mocap2e1.units import DT, Bools, Floats


def smooth(values: Floats, seconds: float) -> Floats:
    """Blur (T, ...) values over time, with a Gaussian of that deviation."""
    reach = int(np.ceil(2.5 * seconds / DT))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) * DT / seconds) ** 2)
    padded = values[np.clip(np.arange(-reach, len(values) + reach), 0, len(values) - 1)]
    blurred = sum(w * padded[k : k + len(values)] for k, w in enumerate(weights / weights.sum()))
    return np.asarray(blurred)


def velocity(path: Floats) -> Floats:
    """Return the rate of change of a (T, ...) path, without its frame-to-frame noise."""
    if len(path) < 2:
        return np.zeros_like(path)
    return smooth(np.gradient(path, DT, axis=0), DT)


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def planar(points: Floats) -> Floats:
    """Return the horizontal part of (..., 3) points."""
    return points[..., :2]


def runs(flags: Bools, shortest: int = 1, longest_gap: int = 0) -> list[slice]:
    """Return the runs of true flags that last `shortest` frames, once gaps are closed."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    if not len(edges):
        return []
    apart = edges[2::2] - edges[1:-1:2] > longest_gap
    starts, stops = edges[::2][[True, *apart]], edges[1::2][[*apart, True]]
    return [slice(int(a), int(b)) for a, b in zip(starts, stops, strict=True) if b - a >= shortest]


def flags_of(spans: list[slice], frames: int) -> Bools:
    """Return (frames,) flags that are true within the spans."""
    flags = np.zeros(frames, bool)
    for span in spans:
        flags[span] = True
    return flags


def overlap(first: slice, second: slice) -> bool:
    return bool(first.start < second.stop and second.start < first.stop)


def widened(span: slice, frames: int) -> slice:
    """Return a span with some more frames at each end, from frame 0 at the earliest."""
    return slice(max(span.start - frames, 0), span.stop + frames)
