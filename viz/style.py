"""What a picture shows, and from where."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal, get_args

from mocap2e1.errors import UserError

Overlay = Literal["contacts", "limits", "trails", "scan", "depth", "support"]
OVERLAYS: tuple[Overlay, ...] = get_args(Overlay)

_BOUNDS = {"zoom": (0.2, 5), "moments": (1, 120), "height": (64, 1080), "limit": (1, 100)}


@dataclass(frozen=True, kw_only=True)
class Style:
    """How to draw."""

    start: float | None = None
    """First time to show, in seconds."""
    end: float | None = None
    """Last time to show, in seconds."""
    show: tuple[Overlay, ...] = ()
    """Overlays: contacts, links near limits, trails, height scan, depth, support candidates."""
    overlaid: bool = False
    """Show the human and the robots in one place, not side by side."""
    azimuth: float | None = None
    """Where the camera stands, in degrees from +x. By default, beside the path."""
    zoom: float = 1.0
    """Above 1 is closer."""
    moments: int | None = None
    """How many moments a contact sheet shows of a motion. By default 12, or 6 each of several."""
    height: int | None = None
    """Of each panel, in pixels. By default 300, and 540 in an mp4 of one motion."""
    limit: int = 12
    """How many motions to show, at most, of a library or a folder. They are spread over it."""

    def __post_init__(self) -> None:
        for name, (low, high) in _BOUNDS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise UserError(f"--{name} must be from {low} to {high}, not {value}.")
        for name in ("start", "end", "azimuth"):
            if not isfinite(getattr(self, name) or 0):
                raise UserError(f"--{name} must be a finite number.")
        if unknown := set(self.show) - set(OVERLAYS):
            raise UserError(f"There is no overlay {min(unknown)!r}: use {', '.join(OVERLAYS)}.")
