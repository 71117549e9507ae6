"""Motions in, a picture file out."""

from collections.abc import Mapping
from pathlib import Path

from mocap2e1.errors import FileError
from mocap2e1.human import HumanMotion
from mocap2e1.motion import Motion
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS
from mocap2e1.viz.pictures.files import gif_bytes, mp4_bytes, png_bytes
from mocap2e1.viz.pictures.film import Film, Style
from mocap2e1.viz.take import Take

_PANEL_HEIGHTS = {".png": 300, ".gif": 360, ".mp4": 540}


def render_motions(
    output: Path | str,
    robot: Robot,
    terrain: Terrain,
    motions: Motion | Mapping[str, Motion],
    human: HumanMotion | None = None,
    style: Style | None = None,
) -> None:
    """Write a png contact sheet, a gif or an mp4 of one motion, or of several by label."""
    labelled = {"E1": motions} if isinstance(motions, Motion) else dict(motions)
    take, output = Take(robot, terrain, labelled, human), Path(output)
    kind = output.suffix.lower()
    if kind not in _PANEL_HEIGHTS:
        raise FileError(output, "cannot write this kind of file", "Name it .png, .gif or .mp4")
    style = style or Style()
    height = style.height or _PANEL_HEIGHTS[kind]
    film = Film(take, style, (height, height))
    if kind == ".png":
        output.write_bytes(png_bytes(film.sheet()))
    else:
        output.write_bytes((gif_bytes if kind == ".gif" else mp4_bytes)(film.video(2), FPS / 2))
