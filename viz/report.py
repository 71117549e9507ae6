"""One self-contained page on a library."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.library import Damaged, Library, coverage, readable, write_atomically
from mocap2e1.library.files import require_writable
from mocap2e1.viz.heights import HeightChart
from mocap2e1.viz.html import data_url, fill
from mocap2e1.viz.pictures.film import Film
from mocap2e1.viz.pictures.layout import tile
from mocap2e1.viz.style import Style
from mocap2e1.viz.take import Take

MOST_PICTURES = 200
"""A larger library gets pictures of this many entries, spread over it, so the page stays small."""

_MOMENTS, _SIDE = 5, 180


def write_report(
    library: Library, output: Path | str, *, on_progress: Callable[[float], None] | None = None
) -> None:
    """Write an HTML page with a library's coverage, and each entry's measures and pictures.

    The page needs no other file and no network, and holds no script and no path.
    """
    output = Path(output)
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise FileError(output, "this is no page's name", "Name an .html file")
    require_writable(output.parent)
    found = {summary.name: summary for summary in library.summaries()}
    names, strips = [summary.name for summary in readable(found.values())], {}
    picks = np.linspace(0, len(names) - 1, min(len(names), MOST_PICTURES)).round().astype(int)
    for done, name in enumerate((names[pick] for pick in picks), 1):
        try:
            strips[name] = _strip(Take.of_entry(library.load(name)))
        except FileError as error:
            found[name] = Damaged(name, error.cause)
        if on_progress:
            on_progress(done / len(picks))
    entries = readable(found.values())
    page = fill(
        "report.html",
        title=library.path.resolve().name,
        entries=entries,
        damaged=[summary for summary in found.values() if isinstance(summary, Damaged)],
        strips=strips,
        chart=HeightChart.of(entries),
        twins=coverage.near_duplicates(entries),
        thin=coverage.thin_margins(entries),
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(output, page.encode())


def _strip(take: Take) -> str:
    film = Film(take, Style(), _SIDE)
    panels = [film.panel(film.casts[-1], frame, caption="") for frame in film.moments(_MOMENTS)]
    return data_url(tile([panels]), "webp")
