"""Motions in, a picture file out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PIL import Image

from mocap2e1.errors import FileError, UserError
from mocap2e1.human import HumanMotion
from mocap2e1.library.files import require_writable, write_atomically
from mocap2e1.mocap import ReadOptions
from mocap2e1.motion import Motion
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS
from mocap2e1.viz.catalog import Catalog, Item
from mocap2e1.viz.pictures.files import gif_bytes, mp4_bytes, png_bytes
from mocap2e1.viz.pictures.film import Film
from mocap2e1.viz.pictures.layout import in_rows, notice, tile
from mocap2e1.viz.style import Style
from mocap2e1.viz.take import Take

OnProgress = Callable[[float], None]
"""Hears what share of a video has been drawn."""

_COLUMNS = 6
_STEP = 2  # motion frames to a video frame
_SIDE, _MP4_SIDE = 300, 540  # pixels


@dataclass(frozen=True)
class Rendered:
    """What went into a picture."""

    shown: int
    total: int  # motions in the path
    problems: list[str]  # one for each panel that holds a notice, not a motion


def render(
    path: Path | str,
    output: Path | str,
    style: Style | None = None,
    *,
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
) -> Rendered:
    """Write a png contact sheet, a gif or an mp4. It needs no display and no OpenGL.

    One motion is shown at each of its stages. Several are shown at their last stage, a row each in
    a sheet and a panel each in a video; one that cannot be read gets a notice in its place.

    Args:
        path: A clip file, a library, an entry, a `mujoco` folder, a folder of those, or a run.
        output: The file to write, whose suffix says what kind.
        style: What to show, and from where.
        options: How to read a clip file.
        on_progress: Hears how far a video has come.
    """
    output, style = _checked(output), style or Style()
    items = Catalog([path], options).items()
    if not items:
        raise FileError(path, "it holds no motion to show yet")
    if len(items) == 1:
        _write_one(items[0].load(), output, style, on_progress)
        return Rendered(1, 1, [])
    picks = np.linspace(0, len(items) - 1, min(style.limit, len(items))).round().astype(int)
    films = {items[pick]: _film_or_problem(items[pick], style) for pick in picks}
    problems = [film for film in films.values() if isinstance(film, str)]
    if len(problems) == len(films):
        raise UserError(problems[0])
    _write_several(films, output, style, on_progress)
    return Rendered(len(films) - len(problems), len(items), problems)


def render_motions(
    output: Path | str,
    robot: Robot,
    terrain: Terrain,
    motions: Motion | Mapping[str, Motion],
    human: HumanMotion | None = None,
    style: Style | None = None,
) -> None:
    """Like `render`, for motions in memory: one, or several by label, and the person's."""
    labelled = {"E1": motions} if isinstance(motions, Motion) else dict(motions)
    _write_one(Take(robot, terrain, labelled, human), _checked(output), style or Style(), None)


def _write_one(take: Take, output: Path, style: Style, on_progress: OnProgress | None) -> None:
    film = Film(take, style, style.height or (_MP4_SIDE if _kind(output) == ".mp4" else _SIDE))

    def draw(index: int) -> Image.Image:
        return tile([[film.panel(cast, film.frames[index]) for cast in film.casts]])

    if _kind(output) == ".png":
        lines = in_rows(film.moments(style.moments or 2 * _COLUMNS), _COLUMNS)
        _write_sheet(output, [[film.panel(c, f) for f in ln] for ln in lines for c in film.casts])
    else:
        _write_video(output, draw, len(film.frames), on_progress)


def _write_several(
    films: Mapping[Item, Film | str], output: Path, style: Style, on_progress: OnProgress | None
) -> None:
    def panel(item: Item, index: int) -> Image.Image:
        film = films[item]
        if isinstance(film, str):
            return notice(style.height or _SIDE, item.name, film.replace(f"{item.path}", "", 1))
        caption = item.name + " (unrefined)" * (item.kind == "unrefined")
        return film.panel(film.casts[-1], film.frames[min(index, len(film.frames) - 1)], caption)

    def row(item: Item) -> list[Image.Image]:
        film = films[item]
        if isinstance(film, str):
            return [panel(item, 0)]
        return [panel(item, film.frames.index(f)) for f in film.moments(style.moments or _COLUMNS)]

    def draw(index: int) -> Image.Image:
        columns = len(films) if len(films) <= 3 else ceil(sqrt(len(films)))
        return tile(in_rows([panel(item, index) for item in films], columns))

    if _kind(output) == ".png":
        _write_sheet(output, [row(item) for item in films])
    else:
        longest = max(len(film.frames) for film in films.values() if isinstance(film, Film))
        _write_video(output, draw, longest, on_progress)


def _film_or_problem(item: Item, style: Style) -> Film | str:
    try:
        return Film(item.load(), style, style.height or _SIDE)
    except FileError as error:
        return f"{item.path}: {error.cause}."
    except UserError as error:
        return f"{item.path}: {error}"


def _write_sheet(output: Path, rows: Sequence[Sequence[Image.Image]]) -> None:
    _write(output, png_bytes(tile(rows)))


def _write_video(
    output: Path, draw: Callable[[int], Image.Image], frames: int, on_progress: OnProgress | None
) -> None:
    count, drawn = ceil(frames / _STEP), set()

    def draw_and_tell(number: int) -> Image.Image:
        drawn.add(number)
        if on_progress:
            on_progress(len(drawn) / count)
        return draw(number * _STEP)

    encode = gif_bytes if _kind(output) == ".gif" else mp4_bytes
    _write(output, encode(draw_and_tell, count, FPS / _STEP))


def _write(output: Path, content: bytes) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(output, content)


def _checked(output: Path | str) -> Path:
    """Refuse an output that cannot be written, before any drawing is spent on it."""
    output = Path(output)
    if _kind(output) not in (".png", ".gif", ".mp4") or output.is_dir():
        raise FileError(output, "this is no picture's name", "Name a .png, .gif or .mp4 file")
    require_writable(output.parent)
    return output


def _kind(output: Path) -> str:
    return output.suffix.lower()
