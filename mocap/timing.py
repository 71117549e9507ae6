"""A take's frame rate, and its resampling to the project's."""

import math

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.take import Take
from mocap2e1.units import FPS, Floats


def find_rate(take: Take, given: float | None, decisions: Decisions) -> float:
    """Return the source's frames per second."""
    remedy = "Give the rate that it was recorded at with --fps"
    if given is not None:
        fps, say, why = given, decisions.note, "as given"
    elif take.fps is not None:
        fps, say, why = take.fps, decisions.note, "from the file"
    elif take.usual_fps is not None:
        fps, say = take.usual_fps[0], decisions.assume
        why = f"as the file stores none and this is {take.usual_fps[1]}; --fps sets another"
    else:
        raise ClipError("it stores no frame rate", remedy)
    low, high = limits.RATES
    if not low <= fps <= high:
        raise ClipError(f"a rate of {fps:g} fps is outside the limits of {low} to {high}", remedy)
    limits.check_seconds((take.body.frame_count - 1) / fps)
    say("rate", f"{fps:.6g} fps, {why}")
    return fps


def resample(positions: Floats, fps: float) -> Floats:
    """Return (T, J, 3) paths at `FPS`, from the same first instant.

    The kernel is Catmull-Rom's cubic, widened for a faster source so that noise does not alias.
    """
    if fps == FPS or len(positions) < 2:
        return positions
    last, width = len(positions) - 1, max(fps / FPS, 1)
    times = np.arange(int(last * FPS / fps + 1e-6) + 1) * (fps / FPS)  # in source frames
    reach = math.ceil(2 * width)
    taps = times.astype(int)[:, None] + np.arange(1 - reach, reach + 1)
    lags = taps - times[:, None]
    x = np.minimum(np.abs(lags) / width, 2)
    weights = np.where(x < 1, (1.5 * x - 2.5) * x**2 + 1, -0.5 * (x - 1) * (x - 2) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    # A widened kernel is slightly off centre, which would make steady travel uneven.
    centred = lags - lags.mean(axis=1, keepdims=True)
    weights -= centred * ((weights * lags).sum(axis=1) / (centred**2).sum(axis=1))[:, None]
    padded = np.pad(positions, ((reach, reach), (0, 0), (0, 0)), "reflect", reflect_type="odd")
    result = np.zeros((len(times), *positions.shape[1:]))
    for tap, weight in zip(taps.T, weights.T, strict=True):
        result += weight[:, None, None] * padded[tap + reach]
    return result
