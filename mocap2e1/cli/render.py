"""`mocap2e1 render`."""

from pathlib import Path

from mocap2e1.cli.common import Output, progress_bars, say
from mocap2e1.mocap import ReadOptions
from mocap2e1.viz.style import Style


def run(path: Path, /, *, output: Output, style: Style, clip: ReadOptions) -> None:
    """Write a png contact sheet, a gif or an mp4. It needs no display and no OpenGL.

    Args:
        path: A clip file, a library, an entry, recorded episodes or a run.
        output: The file to write: .png, .gif or .mp4.
        style: How to draw.
        clip: How to read a clip file.
    """
    from mocap2e1.viz import render

    with progress_bars() as bars:
        task = bars.add_task(f"Drawing {output.name}", total=1)
        done = render(
            path, output, style, options=clip, on_progress=lambda f: bars.update(task, completed=f)
        )
    for problem in done.problems:
        say(f"Not shown: {problem}")
    if done.shown + len(done.problems) < done.total:
        say(f"Showed {done.shown} of {done.total} motions; --limit shows more.")
    print(output)
