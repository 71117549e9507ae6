"""The viewer, videos and reports."""

from mocap2e1.viz.pictures.film import Style
from mocap2e1.viz.pictures.render import render_motions

__all__ = ["Style", "render_motions"]
