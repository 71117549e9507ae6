"""Says where a retargeted motion misses a target of quality, and with which part of the robot."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.measures.footing import contacts_kept
from mocap2e1.measures.kinematic import FrameMeasures
from mocap2e1.measures.surfaces import LIMB_LINKS, Hold, runs
from mocap2e1.robot import LINK_NAMES
from mocap2e1.robot.names import plain_name
from mocap2e1.units import DT, Bools

_PENETRATION, _SELF_PENETRATION = 0.005, 0.01  # m, at most
_SKATING, _SUPPORT_GAP, _CONTACT_LOST = 0.01, 0.03, 0.1  # shares, at most

_LIMBS = [plain_name(limb) for limb in LIMB_LINKS]
_LINKS = [
    plain_name(next((limb for limb in LIMB_LINKS if LIMB_LINKS[limb] == link), name))
    for link, name in enumerate(LINK_NAMES)
]


@dataclass(frozen=True)
class Fault:
    """The longest stretch of frames behind one missed target."""

    measure: str
    miss: float  # times what the target allows
    frames: slice
    cause: str

    def __str__(self) -> str:
        first, last = self.frames.start * DT, (self.frames.stop - 1) * DT
        return f"at {first:.2f}-{last:.2f} s into the motion {self.cause}"


def find_faults(
    frames: FrameMeasures, measures: dict[str, float], contacts: Contacts, holds: list[Hold]
) -> list[Fault]:
    faults = []

    def check(name: str, miss: float, flags: Bools, parts: list[str], cause: str) -> None:
        """`flags` tells, for each frame and part, where the target is missed."""
        if miss > 1:
            column = int(flags.sum(axis=0).argmax())
            longest = max(runs(flags[:, column]), key=lambda run: run.stop - run.start)
            faults.append(Fault(name, miss, longest, f"the {parts[column]} {cause}"))

    for name, most, depths, where in (
        ("penetration", _PENETRATION, -frames.terrain_distance, "the terrain"),
        ("self_penetration", _SELF_PENETRATION, frames.self_penetration, "the robot's own body"),
    ):
        deepest = (depths > most) & (np.max(depths, axis=0) == measures[name])
        cause = f"is up to {100 * measures[name]:.1f} cm inside {where}"
        check(name, measures[name] / most, deepest, _LINKS, cause)

    cause = f"slides (the feet skate in {measures['skating']:.1%} of their stance)"
    check("skating", measures["skating"] / _SKATING, frames.skating, _LIMBS, cause)

    gap = measures["support"] - measures["source_support"]
    differs = (frames.supported != contacts.touching.any(axis=1))[:, None]
    cause = "hovers where the person rests" if gap < 0 else "rests where the person does not"
    check("support", abs(gap) / _SUPPORT_GAP, differs | ~differs.any(), ["robot"], cause)

    wanted, kept = contacts_kept(frames.gaps, contacts, holds, LIMB_LINKS)
    cause = f"cannot reach its hold ({measures['contact_kept']:.0%} of the contacts are kept)"
    lost = 1 - measures["contact_kept"]
    check("contact_kept", lost / _CONTACT_LOST, wanted & ~kept, _LIMBS, cause)
    return faults
