"""The frames of a take, as pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mocap2e1.errors import UserError
from mocap2e1.units import DT, FPS
from mocap2e1.viz import framing, palette
from mocap2e1.viz.figures import BONES
from mocap2e1.viz.pictures.camera import Camera
from mocap2e1.viz.shapes import merge, terrain_mesh
from mocap2e1.viz.take import HUMAN, Take

_OVERSAMPLING = 2
_SHEET_COLUMNS, _GAP = 6, 2


@dataclass(frozen=True, kw_only=True)
class Style:
    """What a picture shows, and from where."""

    start: float | None = None
    """First time to show, s."""
    end: float | None = None
    """Last time to show, s."""
    overlaid: bool = False
    """Show the human and the robots in one place, not side by side."""
    azimuth: float | None = None
    """Where the camera stands, in degrees from +x. By default, beside the path."""
    zoom: float = 1.0
    """Above 1 is closer."""
    moments: int = 12
    """How many moments a contact sheet shows."""
    height: int | None = None
    """Of each panel, in pixels. By default 300 in a contact sheet, 360 in a gif, 540 in an mp4."""


class Film:
    """Draws one take in one style, with a camera that follows each actor."""

    def __init__(self, take: Take, style: Style, size: tuple[int, int]) -> None:
        self.take, self.style, self.size = take, style, size
        self.frames = _frame_range(take, style)
        self.panels = [take.actors] if style.overlaid else [[actor] for actor in take.actors]
        self._terrain = terrain_mesh(take.terrain)
        self._targets = {actor: framing.follow(take.path(actor)) for actor in take.actors}
        main = take.path(take.actors[-1])
        self._offset = framing.eye_offset(
            main[min(self.frames.start, len(main) - 1) : self.frames.stop],
            take.terrain,
            height=take.height / style.zoom,
            azimuth=None if style.azimuth is None else np.radians(style.azimuth),
        )

    def sheet(self) -> Image.Image:
        """Return evenly spaced moments, left to right, with a row for each panel."""
        frames = np.unique(np.linspace(self.frames[0], self.frames[-1], self.style.moments).round())
        lines = [frames[i : i + _SHEET_COLUMNS] for i in range(0, len(frames), _SHEET_COLUMNS)]
        return tile(
            [[self.panel(actors, int(f)) for f in line] for line in lines for actors in self.panels]
        )

    def video(self, step: int) -> Iterator[Image.Image]:
        for frame in self.frames[::step]:
            yield tile([[self.panel(actors, frame) for actors in self.panels]])

    def panel(self, actors: list[str], frame: int) -> Image.Image:
        """Return some actors at one frame. The last is solid, and those before it show through."""
        take, (*others, main) = self.take, actors
        target = self._targets[main][min(frame, len(self._targets[main]) - 1)]
        width, height = (side * _OVERSAMPLING for side in self.size)
        camera = Camera(target + self._offset, target, (width, height))
        scene = [self._terrain, take.figure(main).posed(*take.pose(main, frame))]
        image = camera.photograph(merge(scene))
        ghosts = [take.figure(a).posed(*take.pose(a, frame)) for a in others if a != HUMAN]
        if ghosts:
            haunted = camera.photograph(merge([*scene, merge(ghosts).painted(palette.GHOST)]))
            image = Image.blend(image, haunted, 0.5)
        if take.human and HUMAN in others:
            joints = take.human.positions[min(frame, len(take.human) - 1)]
            for bone in camera.project(joints[BONES]):
                if np.isfinite(bone).all():
                    ImageDraw.Draw(image).line(bone.ravel().tolist(), palette.HUMAN, height // 130)
        image = image.reduce(_OVERSAMPLING)
        write(image, f"{take.start + frame * DT:.2f} s", top=True)
        write(image, " + ".join(actors), top=False)
        return image


def write(image: Image.Image, text: str, *, top: bool) -> None:
    """Write in the upper or the lower left corner."""
    size = max(12, image.height // 24)
    place = (size * 0.6, size * 0.5 if top else image.height - size * 1.6)
    ImageDraw.Draw(image).text(place, text, palette.INK, _font(size))


def tile(rows: list[list[Image.Image]]) -> Image.Image:
    """Return rows of equally sized pictures as one."""
    width, height = (side + _GAP for side in rows[0][0].size)
    size = (width * max(map(len, rows)) - _GAP, height * len(rows) - _GAP)
    sheet = Image.new("RGB", size, "white")
    for y, row in enumerate(rows):
        for x, picture in enumerate(row):
            sheet.paste(picture, (x * width, y * height))
    return sheet


def _frame_range(take: Take, style: Style) -> range:
    first = 0 if style.start is None else round((style.start - take.start) * FPS)
    last = len(take) if style.end is None else round((style.end - take.start) * FPS)
    if frames := range(max(first, 0), min(last + 1, len(take))):
        return frames
    span = f"{take.start:.2f} to {take.start + (len(take) - 1) * DT:.2f} s"
    raise UserError(f"Nothing lies between that start and end: the motion runs from {span}.")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
