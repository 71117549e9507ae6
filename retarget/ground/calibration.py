"""T-poses that a performer strikes, as a take begins or ends, for the capture system."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.signals import length, planar, runs, velocity
from mocap2e1.units import FPS, Bools

_WINDOW = 10 * FPS  # frames from either end of the take
_SHORTEST_POSE = int(0.6 * FPS)
_LONG_TAKE = 15 * FPS  # a single T-pose in so many frames is a signal, even if struck on the move


def without_calibration(human: HumanMotion, traversals: list[slice]) -> slice:
    """Return the take without the T-poses held near its ends, unless they are most of it."""
    total = len(human)
    opens = min([_WINDOW, total // 2, *(span.start for span in traversals)])
    closes = max([total - _WINDOW, total // 2, *(span.stop for span in traversals)])
    raised, held = runs(_arms_out(human, 0.7)), _arms_out(human, 0.35) & _arms_wide(human)
    brief = len(raised) == 1 and raised[0].stop - raised[0].start < 3 * FPS
    if not (brief and total > _LONG_TAKE):
        held &= _is_still(human)
    start, stop = 0, total
    for pose in (pose for pose in raised if runs(held[pose], _SHORTEST_POSE)):
        if pose.start < opens and pose.stop < closes + FPS:
            start = min([pose.stop + 10, *(span.start for span in traversals)])
        elif pose.stop > closes and stop == total:
            stop = max([pose.start - 10, *(span.stop for span in traversals)])
    return slice(start, stop) if stop - start > max(0.4 * total, 2 * FPS) else slice(0, total)


def _is_still(human: HumanMotion) -> Bools:
    speeds = [length(velocity(human.joint(name))) for name in ("l_wrist", "r_wrist", "pelvis")]
    return np.max(speeds, axis=0) < 0.2


def _arms_wide(human: HumanMotion) -> Bools:
    """Return when the arms are straight, and point away from each other."""
    span = length(human.joint("l_wrist") - human.joint("r_wrist"))
    left, right = (length(human.joint(f"{s}_wrist") - human.joint(f"{s}_shoulder")) for s in "lr")
    return (span > left + right + 0.15) & (left + right > 0.8)


def _arms_out(human: HumanMotion, tilt: float) -> Bools:
    """Return when both arms are within an angle of level, given as its sine."""
    arms = np.stack([human.joint(f"{s}_wrist") - human.joint(f"{s}_shoulder") for s in "lr"])
    return np.asarray((length(planar(arms)) > np.sqrt(1 - tilt**2) * length(arms)).all(axis=0))
