"""The viewer, videos and reports."""

from importlib import import_module
from typing import TYPE_CHECKING

from mocap2e1.viz.style import Style

if TYPE_CHECKING:
    from mocap2e1.viz.pictures.render import render, render_motions
    from mocap2e1.viz.report import write_report
    from mocap2e1.viz.viewer.server import Viewer, view

__all__ = ["Style", "Viewer", "render", "render_motions", "view", "write_report"]

# Each is imported on first use: drawing needs no viser, and `--help` needs neither.
_HOMES = {
    "render": "pictures.render",
    "render_motions": "pictures.render",
    "write_report": "report",
    "Viewer": "viewer.server",
    "view": "viewer.server",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
