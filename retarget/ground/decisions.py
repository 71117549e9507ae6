"""What was inferred or corrected in a stretch, in words for the user."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.signals import length, planar
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT

_NOTICEABLE = 0.02  # m


def describe_terrain(terrain: Terrain, given: bool) -> str:
    tops = sorted({round(solid.vertices[:, 2].max(), 2) for solid in terrain.solids})
    shape = f"tops at {', '.join(f'{top:.2f}' for top in tops)} m" if tops else "flat"
    return f"{shape}, {'as given' if given else 'from the motion'}"


def describe_drift(captured: HumanMotion, corrected: HumanMotion) -> str:
    shifts = corrected.joint("pelvis") - captured.joint("pelvis")
    height, travel = np.ptp(shifts[:, 2]), length(planar(shifts[-1] - shifts[0]))
    changes = {"height removed": float(height), "travel restored": float(travel)}
    words = [f"{size:.2f} m of {what}" for what, size in changes.items() if size > _NOTICEABLE]
    return ", ".join(words) or "none"


def describe_calibration(kept: slice, frames: int) -> dict[str, str]:
    """Return a decision if only some of a take's frames were kept, and else none."""
    ends = {"first": kept.start, "last": frames - kept.stop}
    cut = " and ".join(f"the {end} {count * DT:.1f} s" for end, count in ends.items() if count)
    return {"T-pose": f"assumed: {cut} calibrate the capture; --start 0 keeps all"} if cut else {}
