"""Contacts, terrain inference, scaling and inverse kinematics: a person's motion becomes the E1's."""

from mocap2e1.retarget.pipeline import Retargeted, retarget

__all__ = ["Retargeted", "retarget"]
