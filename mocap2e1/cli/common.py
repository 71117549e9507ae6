"""What commands share: option types, progress on standard error, and plain results."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import tyro

if TYPE_CHECKING:
    from rich.progress import Progress

Output = Annotated[Path, tyro.conf.arg(aliases=["-o"])]
"""The type of a parameter named `output`, which makes it `-o` too."""

Flag = Annotated[bool, tyro.conf.FlagCreatePairsOff]
"""The type of an option that is off unless it is given, and so needs no `--no-` twin."""


def one_or_more(word: str, kind: Callable[[str], object]) -> object:
    """Return the annotation for a list parameter that may not be left empty."""

    def parse(words: list[str]) -> list[object]:
        if not words:
            raise ValueError(f"at least one {word} is needed")
        return list(map(kind, words))

    parser = tyro.constructors.PrimitiveConstructorSpec(
        nargs="*",
        metavar=f"{word} [{word} ...]",
        instance_from_str=parse,
        is_instance=lambda value: isinstance(value, list),
        str_from_instance=lambda values: list(map(str, values)),
    )
    annotation = Annotated[list[object], parser]
    return tyro.conf.arg(constructor_factory=lambda: annotation, help_behavior_hint="(required)")


def say(message: str) -> None:
    """Tell the user something that is not the result. It shows above any progress bars."""
    print(message, file=sys.stderr)


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Print rows in aligned columns, whole whatever the terminal's width, so that grep works."""
    rows = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def progress_bars() -> "Progress":
    """Return bars on standard error that vanish when done. Descriptions are plain text."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]
