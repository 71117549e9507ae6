"""Viewer, videos and plots."""
