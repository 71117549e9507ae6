"""What the user may say about a clip. Each field overrides one decision of the reader."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from mocap2e1.errors import UserError

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How a file is read. What is left at None is worked out from the file."""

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
    """Mend glitches: a joint that leaps away and back, or a body that leaps across the floor."""
    animation: str | None = None
    """Which animation of an FBX or glTF file to read. By default, the longest."""
    subject: str | None = None
    """Which person to read from a file with several: a name, or a place such as '#2'."""
    body_model: Path | None = None
    """A licensed SMPL, SMPL-H or SMPL-X model file, or a folder of them."""

    def __post_init__(self) -> None:
        for name, value in (("fps", self.fps), ("unit", self.unit)):
            if value is not None and not 0 < value < math.inf:
                raise UserError(f"--{name} must be above 0, not {value:g}.")
        if self.floor is not None and not abs(self.floor) < 1e6:
            raise UserError(f"--floor must be a height in metres, not {self.floor:g}.")
        if self.skip_frames is not None and self.skip_frames < 0:
            raise UserError(f"--skip-frames must be 0 or more, not {self.skip_frames}.")
        if self.up is not None and self.up not in get_args(Axis):
            raise UserError(f"--up must be one of {', '.join(get_args(Axis))}, not {self.up}.")
