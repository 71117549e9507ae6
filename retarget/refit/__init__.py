"""Carries a traversal over to an obstacle of another size, before the robot is fitted to it."""

from mocap2e1.retarget.refit.body import refit
from mocap2e1.retarget.refit.warp import RefitError

__all__ = ["RefitError", "refit"]
