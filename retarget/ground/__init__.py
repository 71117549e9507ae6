"""What a person stood on: contacts, terrain, and the stretches of a take."""

from mocap2e1.retarget.ground.faults import GroundError
from mocap2e1.retarget.ground.stretches import Stretch, find_stretches

__all__ = ["GroundError", "Stretch", "find_stretches"]
