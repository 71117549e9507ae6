"""Contacts, terrain inference, scaling and inverse kinematics: a person's motion to the E1's.

The solver is imported on first use, since `ground` needs neither Pinocchio nor MuJoCo.
"""

from typing import TYPE_CHECKING

from mocap2e1.lazy import lazy_names

if TYPE_CHECKING:
    from mocap2e1.retarget.faults import Fault
    from mocap2e1.retarget.pipeline import Retargeted, retarget
    from mocap2e1.retarget.refit import RefitError

__all__ = ["Fault", "RefitError", "Retargeted", "retarget"]

__getattr__ = lazy_names(
    __name__,
    {"Fault": "faults", "RefitError": "refit", "Retargeted": "pipeline", "retarget": "pipeline"},
)
