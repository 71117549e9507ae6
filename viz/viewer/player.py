"""The playhead, and how the user wants to see the scene."""

from dataclasses import dataclass, field

from mocap2e1.units import FPS
from mocap2e1.viz.style import OVERLAYS, Overlay

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


@dataclass
class Player:
    """Plays by the clock, so a slow link skips frames and never slows the motion down."""

    frames: int = 1
    position: float = 0.0  # in frames
    playing: bool = True
    looping: bool = True
    speed: float = 1.0

    @property
    def frame(self) -> int:
        return int(self.position)

    def start(self, frames: int) -> None:
        self.frames, self.position, self.playing = frames, 0.0, True

    def advance(self, seconds: float) -> None:
        if not self.playing:
            return
        self.position += seconds * self.speed * FPS
        if self.looping:
            self.position %= self.frames
        elif self.frame >= self.frames - 1:
            self.seek(self.frames - 1)

    def seek(self, frame: int) -> None:
        """Pause at a frame, or at the nearer end."""
        self.position, self.playing = min(max(frame, 0), self.frames - 1), False

    def toggle(self) -> None:
        if not self.playing and self.frame == self.frames - 1 > 0:
            self.position = 0.0
        self.playing = not self.playing


@dataclass
class Look:
    """Choices that hold from one motion to the next."""

    hidden: set[str] = field(default_factory=set)  # actors
    overlays: set[Overlay] = field(default_factory=lambda: {"contacts", "limits"})
    overlaid: bool = False
    following: bool = True
    plots: bool = True
    joint: int = 3  # the one plotted; at first the left knee

    def choose(self, name: str, value: str) -> None:
        """Apply a choice from the page."""
        match name:
            case "actor":
                self.hidden ^= {value}
            case "overlay":
                self.overlays ^= {overlay for overlay in OVERLAYS if overlay == value}
            case "joint":
                self.joint, self.plots = int(value), True
            case "overlaid" | "following" | "plots":
                setattr(self, name, not getattr(self, name))

    def cast(self, actors: list[str]) -> list[str]:
        """Return who is shown: never no one."""
        return [actor for actor in actors if actor not in self.hidden] or actors[-1:]
