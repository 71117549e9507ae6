"""The frames of a take, as pictures."""

import numpy as np
from PIL import Image, ImageDraw

from mocap2e1.errors import UserError
from mocap2e1.units import DT, FPS
from mocap2e1.viz import framing, overlays, palette
from mocap2e1.viz.diagnosis import Diagnosis
from mocap2e1.viz.figures import BONES
from mocap2e1.viz.pictures.camera import Camera
from mocap2e1.viz.pictures.layout import write
from mocap2e1.viz.shapes import Mesh, merge, ribbons, terrain_mesh
from mocap2e1.viz.style import Style
from mocap2e1.viz.take import HUMAN, Take

_OVERSAMPLING = 2


class Film:
    """Draws one take in one style, in square panels, with a camera that follows."""

    def __init__(self, take: Take, style: Style, side: int) -> None:
        self.take, self.style, self.side = take, style, side
        self.frames = _frame_range(take, style)
        self._terrain = terrain_mesh(take.terrain)
        self._levels = {
            actor: Diagnosis.of(take.robot, take.terrain, motion).levels
            for actor, motion in take.motions.items()
            if "limits" in style.show
        }
        main = take.actors[-1]
        self._offset = framing.eye_offset(
            take.path(main)[take.clamp(main, self.frames.start) : self.frames.stop],
            take.terrain,
            height=take.height / style.zoom,
            azimuth=None if style.azimuth is None else np.radians(style.azimuth),
        )

    @property
    def casts(self) -> list[list[str]]:
        """Who appears in each of a moment's panels."""
        return [self.take.actors] if self.style.overlaid else [[a] for a in self.take.actors]

    def moments(self, count: int) -> list[int]:
        """Return evenly spaced frames, from the first to the last."""
        return sorted({round(f) for f in np.linspace(self.frames[0], self.frames[-1], count)})

    def panel(self, cast: list[str], frame: int, caption: str | None = None) -> Image.Image:
        """Return some actors at one frame. The last is solid, and those before it show through."""
        take, (*others, main) = self.take, cast
        target = framing.target(take.path(main), take.clamp(main, frame))
        camera = Camera(target + self._offset, target, self.side * _OVERSAMPLING)
        solid = merge([self._terrain, self._figure(main, frame)])
        marks = ribbons(
            *overlays.marks(take, main, frame, self.style.show), overlays.THICKNESS, camera.eye
        )
        image = camera.photograph(solid, marks)
        if ghosts := [self._figure(actor, frame) for actor in others if actor != HUMAN]:
            haunted = camera.photograph(solid, merge([marks, merge(ghosts).painted(palette.GHOST)]))
            image = Image.blend(image, haunted, 0.55)
        if take.human and HUMAN in others:
            for bone in camera.project(take.human.positions[take.clamp(HUMAN, frame)][BONES]):
                if np.isfinite(bone).all():
                    ImageDraw.Draw(image).line(
                        bone.ravel().tolist(), palette.HUMAN, self.side // 64
                    )
        image = image.reduce(_OVERSAMPLING)
        if "depth" in self.style.show and main != HUMAN:
            depth, side = Image.fromarray(overlays.depth_picture(take, main, frame)), self.side // 4
            inset = depth.resize((side, side), Image.Resampling.NEAREST)
            image.paste(inset, (self.side - side - side // 10, side // 10))
        write(image, f"{take.start + frame * DT:.2f} s", top=True)
        write(image, " + ".join(cast) if caption is None else caption, top=False)
        return image

    def _figure(self, actor: str, frame: int) -> Mesh:
        levels = self._levels[actor][self.take.clamp(actor, frame)] if actor in self._levels else ()
        tints = [palette.LEVELS[level] for level in levels]
        return self.take.figure(actor).posed(*self.take.pose(actor, frame), tints)


def _frame_range(take: Take, style: Style) -> range:
    first = 0 if style.start is None else round((style.start - take.start) * FPS)
    last = len(take) if style.end is None else round((style.end - take.start) * FPS)
    if frames := range(max(first, 0), min(last + 1, len(take))):
        return frames
    span = f"{take.start:.2f} to {take.start + (len(take) - 1) * DT:.2f} s"
    raise UserError(f"Nothing lies between that start and end: the motion runs from {span}.")
