"""How far a re-fit may go, and what to say when it would go further."""

import numpy as np

from mocap2e1.retarget.refit.warp import RefitError
from mocap2e1.retarget.vectors import frames_from, length
from mocap2e1.units import DT, Bools, Floats

_HIGHEST_HOP, _HIGHEST_MANTLE, _DEEPEST_DROP = 0.3, 0.55, 0.7
"""How far the ground may lie beyond a leg's reach, in metres: on the way up without and with a hand
on the obstacle, and on the way down."""

_LONGEST_STRETCH = 0.25  # m by which two holds may move against each other


def check_spread(held: Bools, shifts: Floats) -> None:
    """Refuse a depth that pulls holds too far apart, given L limbs' (L, T) rests and shifts."""
    frames = np.flatnonzero(held.any(axis=0))
    held, level = held[:, frames], shifts[:, frames, :2]
    middle = level.sum(axis=0) / held.sum(axis=0)[:, None]
    at_once = (2 * length(level - middle) * held).max(axis=0)
    gaps = np.maximum(at_once, length(np.diff(middle, axis=0, prepend=middle[:1])))
    if gaps.max(initial=0) > _LONGEST_STRETCH:
        raise RefitError(
            f"that depth is out of reach: at {frames[gaps.argmax()] * DT:.1f} s into the motion "
            f"one step would change by {gaps.max():.2f} m, and the E1 can make up "
            f"{_LONGEST_STRETCH} m. Ask for a depth nearer the clip's own, or end the motion on "
            "the top, where any depth will do"
        )


def check_leap(short: Floats, climbing: Bools, on_hands: Bools) -> None:
    """Refuse a height at which a planted leg falls too far short of the ground. All are (T,)."""
    braced = frames_from(on_hands) < 5
    limit = np.where(climbing, np.where(braced, _HIGHEST_MANTLE, _HIGHEST_HOP), _DEEPEST_DROP)
    frame = int(np.argmax(short - limit))
    if short[frame] > limit[frame]:
        leap = f"leap, {'even with' if braced[frame] else 'with no'} hands on the obstacle,"
        raise RefitError(
            f"that height is out of reach: at {frame * DT:.1f} s into the motion the E1 would have "
            f"to {leap if climbing[frame] else 'drop'} {short[frame]:.2f} m beyond the length of "
            f"its leg, and it can make up {limit[frame]:g} m. Ask for at least "
            f"{short[frame] - limit[frame] + 0.005:.2f} m less, or use a clip of a higher obstacle"
        )
