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

TARGETS = {"penetration": 0.005, "self_penetration": 0.01, "skating": 0.01, "contact_kept": 0.9}
"""The most that each measure should be; for the contacts kept, the least."""

_GRAVE = 3.0  # times what its target allows
_PARTS = {link: limb for limb, link in LIMB_LINKS.items()}


@dataclass(frozen=True)
class Fault:
    """The longest stretch of frames behind one missed target."""

    measure: str
    frames: slice
    cause: str
    grave: bool  # so far off that the motion is of no use

    def __str__(self) -> str:
        first, last = self.frames.start * DT, (self.frames.stop - 1) * DT
        return f"at {first:.2f}-{last:.2f} s into the motion {self.cause}"


def find_faults(
    frames: FrameMeasures, measures: dict[str, float], contacts: Contacts, holds: list[Hold]
) -> list[Fault]:
    faults = []

    def check(name: str, miss: float, flags: Bools, links: list[int], cause: str) -> None:
        """`miss` is 1 at the target, and `flags` is (T, len(links))."""
        if miss > 1:
            column = int(flags.sum(axis=0).argmax())
            longest = max(runs(flags[:, column]), key=lambda run: run.stop - run.start)
            part = plain_name(_PARTS.get(links[column], LINK_NAMES[links[column]]))
            faults.append(Fault(name, longest, f"the {part} {cause}", miss > _GRAVE))

    for name, depths, where in (
        ("penetration", -frames.terrain_distance, "the terrain"),
        ("self_penetration", frames.self_penetration, "the robot's own body"),
    ):
        cause = f"is up to {100 * measures[name]:.1f} cm inside {where}"
        flags = (depths > TARGETS[name]) & (np.max(depths, axis=0) == measures[name])
        check(name, measures[name] / TARGETS[name], flags, list(range(len(LINK_NAMES))), cause)
    limbs = list(LIMB_LINKS.values())
    cause = f"slides (the feet skate in {measures['skating']:.1%} of their stance)"
    check(
        "skating",
        min(measures["skating"] / TARGETS["skating"], _GRAVE),
        frames.skating,
        limbs,
        cause,
    )
    wanted, kept = contacts_kept(frames.gaps, contacts, holds, LIMB_LINKS)
    lost = (1 - measures["contact_kept"]) / (1 - TARGETS["contact_kept"])
    cause = f"cannot reach its hold ({measures['contact_kept']:.0%} of the contacts are kept)"
    check("contact_kept", lost, wanted & ~kept, limbs, cause)
    return faults
