"""`mocap2e1 inspect`."""

from pathlib import Path
from typing import Any

from mocap2e1.cli import listing
from mocap2e1.cli.common import Flag, print_json, print_table, progress_bars
from mocap2e1.cli.pipeline import ClipOptions, describe_file
from mocap2e1.errors import FileError
from mocap2e1.exchange.formats import MUJOCO_MOTION
from mocap2e1.library import Library, is_library, locate
from mocap2e1.train import describe_run, is_run


def run(
    path: Path, /, *, json: Flag = False, report: Path | None = None, clip: ClipOptions
) -> None:
    """Show what a clip, a library, an entry or a run holds.

    Args:
        path: A mocap file, another tool's motion, LIBRARY, LIBRARY/NAME, or a training run.
        json: Print one JSON object.
        report: For a library, also write one self-contained HTML page to this file.
    """
    if report is not None:
        from mocap2e1.viz import write_report

        with progress_bars() as bars:
            task = bars.add_task(f"Writing {report.name}", total=1)
            write_report(
                Library.open(path), report, on_progress=lambda f: bars.update(task, completed=f)
            )
    if json:
        print_json(describe(path, clip))
    elif is_library(path):
        summaries = Library.open(path).summaries()
        listing.print_entries(summaries, summaries)
        listing.print_coverage(summaries)
    else:
        _print_fields(describe(path, clip))


def describe(path: Path | str, options: ClipOptions | None = None) -> dict[str, Any]:
    """Return what `inspect --json` prints. Its `kind` is library, entry, run, clip or motion."""
    path = Path(path)
    if located := locate(path):
        library, names = located
        if is_library(path):
            return listing.describe_library(library, library.summaries())
        if damage := library.check(*names):
            raise FileError(path, damage[0].cause, "Convert its clip again, or remove it")
        return {"kind": "entry"} | listing.describe_entry(library.summary(names[0]))
    if (path / MUJOCO_MOTION).is_file():
        path /= MUJOCO_MOTION
    if is_run(path):
        return {"kind": "run"} | describe_run(path)
    if path.is_dir():
        raise FileError(path, "this folder is neither a library, an entry nor a training run")
    return describe_file(path, options or ClipOptions())


def _print_fields(fields: dict[str, Any], indent: str = "") -> None:
    """Print plain values first, then each mapping or list of mappings under its own heading."""
    fields = {key: value for key, value in fields.items() if value not in (None, "", [], (), {})}
    nested = {
        key: value
        for key, value in fields.items()
        if isinstance(value[0] if isinstance(value, list | tuple) else value, dict)
    }
    print_table([[key, _text(fields[key])] for key in fields if key not in nested], indent)
    for key, value in nested.items():
        print(f"\n{indent}{key}")
        if isinstance(value, dict):
            _print_fields(value, indent + "  ")
        else:
            rows = [[_text(row.get(column, "")) for column in value[0]] for row in value]
            print_table([list(value[0]), *rows], indent + "  ")


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return f"{value:.5g}" if isinstance(value, float) else str(value)
