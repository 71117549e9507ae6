"""When and where a person leans on the terrain."""

from dataclasses import dataclass

from mocap2e1.units import Bools

SITES = {
    "l_heel": "l_ankle",
    "l_toe": "l_toe",
    "r_heel": "r_ankle",
    "r_toe": "r_toe",
    "l_knee": "l_knee",
    "r_knee": "r_knee",
    "l_hand": "l_hand",
    "r_hand": "r_hand",
    "seat": "pelvis",
}
"""The parts of a person that can bear weight, and the human joint that each lies under."""


@dataclass(frozen=True, eq=False)
class Contacts:
    """Which sites rest on a surface in each frame of a human motion."""

    touching: Bools  # (T, len(SITES))

    def __len__(self) -> int:
        return len(self.touching)

    def __getitem__(self, frames: slice) -> "Contacts":
        return Contacts(self.touching[frames])

    def site(self, name: str) -> Bools:
        """Return the (T,) flags of one of `SITES`."""
        return self.touching[:, list(SITES).index(name)]
