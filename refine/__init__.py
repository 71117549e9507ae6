"""Stage 1: turn a retargeted motion into a physical rollout."""

from mocap2e1.refine.config import RefineConfig
from mocap2e1.refine.reference import Demonstration
from mocap2e1.refine.refinement import refine, refine_together
from mocap2e1.refine.trial import Refinement

__all__ = ["Demonstration", "RefineConfig", "Refinement", "refine", "refine_together"]
