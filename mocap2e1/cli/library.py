"""List, check and curate a library. `starter` names the one that ships with mocap2e1."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from mocap2e1.cli import listing
from mocap2e1.cli.common import (
    Flag,
    Output,
    one_or_more,
    print_json,
    print_table,
    progress_bars,
    say,
)
from mocap2e1.errors import UserError
from mocap2e1.learning.config import Device
from mocap2e1.library import Curation, Library, Status, Summary
from mocap2e1.terrain import TerrainClass

LibraryPath = Annotated[Path, tyro.conf.arg(metavar="LIBRARY", help="The library.")]
Name = Annotated[str, tyro.conf.arg(metavar="NAME", help="The entry.")]
Names = Annotated[list[str], one_or_more("NAME", str), tyro.conf.arg(help="The entries.")]
Tags = Annotated[list[str], one_or_more("TAG", str)]
Sources = Annotated[list[Path], one_or_more("SOURCE", Path)]


def list_entries(
    library: LibraryPath,
    /,
    *,
    terrain_class: Annotated[TerrainClass | None, tyro.conf.arg(name="class")] = None,
    status: Status | None = None,
    tag: str | None = None,
    json: Flag = False,
) -> None:
    """Show the entries, the coverage by class and height, and the gaps.

    Args:
        terrain_class: List only this class.
        status: List only entries in this state.
        tag: List only entries with this tag.
        json: Print one JSON object.
    """
    opened = Library.open(library)
    shown = summaries = opened.summaries()
    if status:
        shown = [item for item in shown if item.status == status]
    if terrain_class:
        shown = [s for s in shown if isinstance(s, Summary) and s.terrain_class == terrain_class]
    if tag:
        shown = [s for s in shown if isinstance(s, Summary) and tag in s.tags]
    if json:
        entries = {"entries": list(map(listing.describe_entry, shown))}
        print_json(listing.describe_library(opened, summaries) | entries)
    else:
        listing.print_entries(shown, summaries)
        listing.print_coverage(summaries)


def check(library: LibraryPath, /, *, replay: bool = True) -> int:
    """Verify every file against its digest, and replay every refined motion in MuJoCo.

    Args:
        replay: Replay the motions too, not only verify the files.
    """
    opened = Library.open(library)
    names = opened.names()
    faults = {item.name: f"damaged: {item.cause}" for item in opened.check()}
    if replay:
        faults |= _unphysical(opened, [name for name in names if name not in faults])
    print_table(sorted(faults.items()))
    print(f"{len(names) - len(faults)} of {len(names)} entries are sound.")
    return 1 if faults else 0


def tag(library: LibraryPath, name: Name, tags: Tags, /, *, remove: Flag = False) -> None:
    """Add tags to an entry, or remove them.

    Args:
        tags: The tags.
        remove: Take them off.
    """
    opened = Library.open(library)
    opened.tag(name, add=() if remove else tags, remove=tags if remove else ())
    _show(opened, [name])


def edit(
    library: LibraryPath,
    names: Names,
    /,
    *,
    terrain_class: Annotated[
        TerrainClass | Literal["derived"] | None, tyro.conf.arg(name="class")
    ] = None,
    verdict: Literal["keep", "reject", "none"] | None = None,
    credit: str | None = None,
) -> None:
    """Override the class of entries, keep or reject them, or set their credit.

    Args:
        terrain_class: The class to file them under; `derived` goes back to the terrain's own.
        verdict: Training skips rejected entries.
        credit: Whom to credit for them.
    """
    changes = Curation()
    if terrain_class:
        changes["class_override"] = None if terrain_class == "derived" else terrain_class
    if verdict:
        changes["verdict"] = None if verdict == "none" else verdict
    if credit is not None:
        changes["credit"] = credit
    if not changes:
        raise UserError("Say what to change: --class, --verdict or --credit.")
    opened = Library.open(library)
    opened.edit(*names, **changes)
    _show(opened, names)


def trim(
    library: LibraryPath, name: Name, /, *, start: float = 0.0, end: float | None = None
) -> None:
    """Keep only a part of an entry.

    Args:
        start: Where the part begins, in seconds from the entry's first frame.
        end: Where it ends.
    """
    opened = Library.open(library)
    opened.trim(name, start, end)
    _show(opened, [name])


def refine(
    library: LibraryPath,
    names: Annotated[tuple[str, ...], tyro.conf.arg(metavar="[NAME ...]")] = (),
    /,
    *,
    minutes: float | None = None,
    seed: int = 0,
    device: Device = "cpu",
) -> int:
    """Make unrefined entries physical, without their clips.

    Args:
        names: The entries. By default, all that are unrefined.
        minutes: The most time to spend on each.
        seed: An entry that failed is tried again only with another seed or budget.
        device: Where the tracker practises.
    """
    opened = Library.open(library)
    names = names or tuple(s.name for s in opened.summaries() if s.status == "unrefined")
    if not names:
        say("Every entry is refined already.")
    return _refine(opened, names, minutes=minutes, seed=seed, device=device)


def splice(library: LibraryPath, names: Names, /, *, name: str, refine: bool = True) -> int:
    """Join entries end to end, with their obstacles, into a new one.

    Args:
        name: The new entry's.
        refine: Make it physical.
    """
    from mocap2e1.splice import splice as spliced

    opened = Library.open(library)
    name = opened.add(spliced([opened.load(part) for part in names], name))
    if refine:
        return _refine(opened, [name])
    _show(opened, [name])
    return 0


def remove(library: LibraryPath, names: Names, /) -> None:
    """Take entries out. `undo` brings them back."""
    Library.open(library).remove(*names)
    print_table([[name, "removed"] for name in names])


def merge(sources: Sources, /, *, output: Output) -> int:
    """Copy the entries of libraries into another one. Nothing there is overwritten.

    Args:
        sources: The libraries to copy from.
        output: The library to add to. It is made if it does not exist.
    """
    others = [Library.open(source) for source in sources]
    target, status = Library.create(output), 0
    for other in others:
        names, damaged = target.merge(other)
        print_table([[new, f"(was {old})" * (old != new)] for old, new in names.items()])
        for item in damaged:
            say(f"error: {other.path / item.name}: left out, since {item.cause}.")
            status = 1
    return status


def undo(library: LibraryPath, /) -> None:
    """Take back the last edit, trim or removal."""
    step = Library.open(library).undo()
    if step is None:
        raise UserError("There is nothing to undo.")
    print_table([[f"undone: {step}"]])


def tidy(library: LibraryPath, /) -> None:
    """Free the space of removed motions and unfinished work. Then nothing can be undone."""
    Library.open(library).clear_history()


VERBS = {"list": list_entries} | {
    verb.__name__: verb
    for verb in (check, tag, edit, trim, splice, refine, remove, merge, undo, tidy)
}


def _refine(library: Library, names: Sequence[str], **effort: Any) -> int:
    from mocap2e1.cli.pipeline import Budget, refine_entries
    from mocap2e1.cli.reporting import Reporter

    budget, writable = Budget(**effort), Library.for_writing(library.path)
    with Reporter() as reporter:
        outcomes = refine_entries(writable, names, budget, reporter)
    return reporter.conclude(outcomes, library.path)


def _show(library: Library, names: list[str]) -> None:
    summaries = library.summaries()
    listing.print_entries([item for item in summaries if item.name in names], summaries)


def _unphysical(library: Library, names: list[str]) -> dict[str, str]:
    from mocap2e1.measures.physical import check_physical

    faults = {}
    with progress_bars() as bars:
        for name in bars.track(names, description="replaying"):
            entry = library.load(name)
            if (r := entry.refined) and (
                failure := check_physical(entry.robot, entry.terrain, r.qpos, r.qvel, r.ctrl)
            ):
                faults[name] = f"not physical: {failure}"
    return faults
