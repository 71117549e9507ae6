"""Edits from the page, made through the library's API. Each returns what to tell the user."""

from mocap2e1.errors import UserError
from mocap2e1.library import Library, Summary, Verdict
from mocap2e1.terrain import TERRAIN_CLASSES
from mocap2e1.units import DT

_VERDICTS: dict[str, Verdict | None] = {"keep": "keep", "reject": "reject", "": None}


def judge(library: Library, shown: Summary, word: str) -> str:
    library.edit(shown.name, verdict=_VERDICTS[word])
    return {"keep": "Kept", "reject": "Rejected", "": "Left undecided:"}[word] + f" {shown.name}"


def set_class(library: Library, shown: Summary, name: str) -> str:
    """Choosing the derived class takes an override back."""
    chosen = TERRAIN_CLASSES[TERRAIN_CLASSES.index(name)]
    library.edit(shown.name, class_override=None if chosen == shown.derived_class else chosen)
    return f"Classed {shown.name} as {chosen}"


def trim(library: Library, shown: Summary, kept: range) -> str:
    if library.summary(shown.name).arrays != shown.arrays:
        raise UserError(f"{shown.name} has changed on disk, so it was not trimmed. Look again.")
    start, end = kept[0] * DT, kept[-1] * DT
    library.trim(shown.name, start, end)
    return f"Trimmed {shown.name} to {start:.2f}-{end:.2f} s"


def undo(library: Library, shown: list[str]) -> str:
    """Take back the last step, unless another writer's has come after the history that is shown."""
    if library.history() != shown:
        raise UserError("The library has been edited elsewhere, so nothing was undone. Look again.")
    return f"Undid: {library.undo()}"
