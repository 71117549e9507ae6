"""Contacts, terrain inference, scaling and inverse kinematics: a person's motion to the E1's."""

from mocap2e1.retarget.faults import Fault
from mocap2e1.retarget.pipeline import Retargeted, retarget
from mocap2e1.retarget.refit import RefitError

__all__ = ["Fault", "RefitError", "Retargeted", "retarget"]
