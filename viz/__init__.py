"""The viewer, videos and reports."""

from typing import TYPE_CHECKING

from mocap2e1.lazy import lazy_names
from mocap2e1.viz.style import Style

if TYPE_CHECKING:
    from mocap2e1.viz.pictures.render import render, render_motions
    from mocap2e1.viz.report import write_report
    from mocap2e1.viz.viewer.server import Viewer, view

__all__ = ["Style", "Viewer", "render", "render_motions", "view", "write_report"]

# Each is imported on first use: drawing needs no viser, and `--help` needs neither.
__getattr__ = lazy_names(
    __name__,
    {
        "render": "pictures.render",
        "render_motions": "pictures.render",
        "write_report": "report",
        "Viewer": "viewer.server",
        "view": "viewer.server",
    },
)
