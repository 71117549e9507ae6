"""Stage 1: turn a retargeted motion into a physical rollout."""
