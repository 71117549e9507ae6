"""`mocap2e1 inspect`."""

from pathlib import Path
from typing import Any

from mocap2e1.cli import listing
from mocap2e1.cli.common import print_json, print_table
from mocap2e1.cli.pipeline import ConvertOptions
from mocap2e1.cli.pipeline.retargeting import read_stretches
from mocap2e1.errors import FileError
from mocap2e1.library import Library, is_library, locate
from mocap2e1.mocap import ReadOptions
from mocap2e1.terrain.classes import largest_step


def run(
    path: Path,
    /,
    *,
    json: bool = False,
    report: Path | None = None,
    terrain: Path | None = None,
    reading: ReadOptions,
) -> None:
    """Show what a clip, a library, an entry or a run holds.

    Args:
        path: A mocap file, LIBRARY, LIBRARY/NAME, or a training run.
        json: Print one JSON object.
        report: For a library, also write one self-contained HTML page to this file.
        terrain: For a clip, a mesh of its obstacles.
    """
    if report is not None:
        from mocap2e1.viz import write_report

        write_report(Library.open(path), report)
    if is_library(path) and not json:
        summaries = Library.open(path).summaries()
        listing.print_entries(summaries, summaries)
        listing.print_coverage(summaries)
        return
    description = describe(path, ConvertOptions(terrain=terrain, reading=reading))
    if json:
        print_json(description)
    else:
        _print_fields(description)


def describe(path: Path, options: ConvertOptions | None = None) -> dict[str, Any]:
    """Return what `inspect --json` prints. Its `kind` is library, entry, run or clip."""
    if located := locate(path):
        library, names = located
        if is_library(path):
            return listing.describe_library(library, library.summaries())
        if damage := library.check(*names):
            raise FileError(path, damage[0].cause, "Convert its clip again, or remove it")
        return {"kind": "entry"} | listing.describe_entry(library.summary(names[0]))
    if path.is_dir():
        from mocap2e1.train import describe_run, is_run

        if not is_run(path):
            raise FileError(path, "this folder is neither a library, an entry nor a training run")
        return {"kind": "run"} | describe_run(path)
    return _describe_clip(path, options or ConvertOptions())


def _describe_clip(path: Path, options: ConvertOptions) -> dict[str, Any]:
    clip, stretches = read_stretches(path, options)
    return {
        "kind": "clip",
        "path": str(path),
        "start": round(clip.start, 3),
        "duration": round(clip.motion.duration, 3),
        "frames": len(clip.motion),
        "decisions": clip.decisions,
        "stretches": [
            {
                "start": round(clip.start + stretch.start, 2),
                "end": round(clip.start + stretch.end, 2),
                "solids": len(stretch.terrain.solids),
                "largest_step": round(
                    largest_step(stretch.terrain, stretch.human.joint("pelvis")), 2
                ),
            }
            for stretch in stretches
        ],
    }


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
