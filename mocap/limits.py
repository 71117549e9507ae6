"""The largest files that are read. Each limit is checked before the work that it bounds."""

import numpy as np

from mocap2e1.mocap.errors import ClipError
from mocap2e1.units import Floats

BYTES = 2 * 10**9  # of a file, or of an archive's contents
FRAMES = 1_000_000
VALUES = 250_000_000  # frames times channels
SECONDS = 2 * 3600
BONES = 5000  # or markers
DEPTH = 200  # of a hierarchy
RATES = (5, 2000)  # frames/s
MAGNITUDE = 1e9  # of any number in a clip

_CUT = "Cut the take into shorter ones"


def check_bytes(size: int) -> None:
    if size > BYTES:
        raise ClipError(f"it holds {size / 1e9:.1f} GB, over the limit of {BYTES / 1e9:g}", _CUT)


def check_frames(frames: float, channels: int = 1) -> None:
    most = min(FRAMES, VALUES // max(channels, 1))
    if not frames <= most:
        raise ClipError(f"it claims {frames:,.0f} frames, over the limit of {most:,}", _CUT)


def check_seconds(seconds: float) -> None:
    if not seconds <= SECONDS:
        raise ClipError(f"it lasts {seconds:,.0f} s, over the limit of {SECONDS:,}", _CUT)


def check_bones(count: int, depth: int = 0) -> None:
    remedy = "Export the person alone"
    if count > BONES:
        raise ClipError(f"it has more than the limit of {BONES:,} bones or markers", remedy)
    if depth > DEPTH:
        raise ClipError(f"its hierarchy is deeper than the limit of {DEPTH} bones", remedy)


def check_numbers(values: Floats, what: str = "it", first_frame: int = 0) -> None:
    """Refuse an array, with time along its first axis, that holds NaN or absurd numbers."""
    if values.size and not -MAGNITUDE < float(values.min()) <= float(values.max()) < MAGNITUDE:
        rows = np.reshape(values, (len(values), -1))
        frame = int(np.argmin((np.abs(rows) < MAGNITUDE).all(axis=1)))
        kind = "NaN values" if np.isnan(rows[frame]).any() else "infinite or absurdly large values"
        raise ClipError(
            f"{what} holds {kind}, first in frame {first_frame + frame}",
            "Repair or cut those frames",
        )
