"""Takes that fit no ground, and the parts of them that still do."""

from mocap2e1.errors import UserError
from mocap2e1.retarget.ground.signals import overlap
from mocap2e1.retarget.ground.survey import Survey
from mocap2e1.units import DT


class GroundError(UserError):
    """A take cannot be put on any ground. The message gives the time and the cause."""


def refuse_faults(take: Survey, picked: slice, clock: float) -> None:
    """Raise `GroundError` for a fault in some frames. `clock` is the file's time at frame 0."""
    for frames, rise in take.slips:
        if overlap(frames, picked):
            begins, ends = clock + frames.start * DT, clock + frames.stop * DT
            raise GroundError(
                f"the capture's height is broken at {begins:.1f} s: a planted foot "
                f"{'rises' if rise > 0 else 'sinks'} by {abs(rise):.2f} m without taking a step. "
                f"Record the take again, or pick a part with --end {begins - 0.1:.1f} or "
                f"--start {ends + 0.1:.1f}. If the ground was flat, --flat mends it"
            )
    for frames, gap in take.misfits:
        if overlap(frames, picked):
            raise GroundError(
                f"the terrain does not fit the motion: at {clock + frames.start * DT:.1f} s a foot "
                f"stands {abs(gap):.2f} m {'above' if gap > 0 else 'below'} its surface. Export "
                "the mesh in the clip's units and axes, or leave --terrain out to have it inferred"
            )


def sound_part(take: Survey, picked: slice) -> slice:
    """Return the frames around the picked ones, up to the nearest breaks in the capture."""
    breaks = [frames for frames, _ in take.slips]
    return slice(
        max((at.stop for at in breaks if at.stop <= picked.start), default=0),
        min((at.start for at in breaks if at.start >= picked.stop), default=len(take.human)),
    )
