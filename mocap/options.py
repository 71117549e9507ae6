"""What the user may say about a clip. Each field overrides one decision of the reader."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrides for `read_clip`. `None` leaves a decision to the reader."""

    fps: float | None = None
    """The source's frame rate."""
    skeleton: Path | None = None
    """A list of joint names in the file's order, a bone map, or the ASF file of an AMC clip."""
    unit: float | None = None
    """Metres per unit of length in the file: 0.01 for centimetres."""
    up: Axis | None = None
    """The file's axis that points up."""
    mirror: bool | None = None
    """Whether the file's axes are left-handed, so that one of them must be flipped."""
    floor: float | None = None
    """Height of the floor above the file's origin, in metres."""
    skip_frames: int | None = None
    """How many calibration frames to drop from the start."""
    repair: bool = True
    """Replace glitches: a few frames in which a joint leaps away and back."""
    animation: str | None = None
    """Which animation of an FBX or glTF file to read."""
    subject: str | None = None
    """Which person to read from a file with several: the prefix of their bone or marker names."""
    body_model: Path | None = None
    """A licensed SMPL, SMPL-H or SMPL-X model file, or a folder of them."""
