"""Fit a human motion and its terrain to the E1."""
