"""Cut a take into the stretches that become motions."""

from dataclasses import dataclass

from mocap2e1.contacts import Contacts
from mocap2e1.errors import UserError
from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.touch import find_contacts
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, FPS


@dataclass(frozen=True, eq=False)
class Stretch:
    """Part of a take, with the ground that it happens on, in the person's metres."""

    start: float  # s, from the take's first frame
    end: float
    human: HumanMotion
    contacts: Contacts
    terrain: Terrain


def find_stretches(
    human: HumanMotion,
    terrain: Terrain | None = None,
    start: float | None = None,
    end: float | None = None,
) -> list[Stretch]:
    """Return the stretches of a take."""
    terrain = terrain or Terrain()
    first = max(round((start or 0) * FPS), 0)
    last = len(human) - 1 if end is None else min(round(end * FPS), len(human) - 1)
    if last <= first:
        raise UserError(f"No motion lies in that stretch: the take lasts {human.duration:.2f} s.")
    frames = slice(first, last + 1)
    contacts = find_contacts(human, terrain)
    return [Stretch(first * DT, last * DT, human[frames], contacts[frames], terrain)]
