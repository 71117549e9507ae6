"""Batched simulation and sensors."""
