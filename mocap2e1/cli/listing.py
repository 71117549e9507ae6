"""Libraries and entries, as text and as JSON."""

from typing import Any

import msgspec

from mocap2e1.cli.common import print_table
from mocap2e1.library import Damaged, Library, Summary, coverage, readable

_INTERNAL = ("identity", "signature", "arrays")


def describe_entry(summary: Summary | Damaged) -> dict[str, Any]:
    record = {"name": summary.name, "status": summary.status} | msgspec.to_builtins(summary)
    if isinstance(summary, Summary):
        record |= {"class": summary.terrain_class, "duration": round(summary.duration, 2)}
    return {key: value for key, value in record.items() if key not in _INTERNAL}


def describe_library(library: Library, summaries: list[Summary | Damaged]) -> dict[str, Any]:
    return {
        "kind": "library",
        "path": str(library.path),
        "entries": [describe_entry(summary) for summary in summaries],
        "coverage": msgspec.to_builtins(coverage.coverage(summaries)),
        "gaps": coverage.gaps(summaries),
        "near_duplicates": coverage.near_duplicates(summaries),
        "thin_margins": coverage.thin_margins(summaries),
    }


def print_entries(shown: list[Summary | Damaged], everything: list[Summary | Damaged]) -> None:
    """Print a row for each of `shown`, with notes that draw on the whole library."""
    twins, thin = coverage.near_duplicates(everything), coverage.thin_margins(shown)
    rows = [["name", "status", "class", "height", "length", "speed", "tags", "notes"]]
    for item in shown:
        if isinstance(item, Damaged):
            rows.append([item.name, item.status, "", "", "", "", "", item.cause])
            continue
        notes = [
            {"keep": "kept", "reject": "rejected", None: ""}[item.verdict],
            f"not physical: {item.failure}" if item.failure else "",
            f"near-duplicate of {twins[item.name]}" if item.name in twins else "",
            *(f"thin: {key} {value:.2f}" for key, value in thin.get(item.name, {}).items()),
        ]
        figures = [
            f"{item.height:.2f} m" if item.height else "",
            f"{item.duration:5.1f} s",
            f"{item.speed:.2f} m/s",
        ]
        remarks = [",".join(item.tags), "; ".join(filter(None, notes))]
        rows.append([item.name, item.status, item.terrain_class, *figures, *remarks])
    print_table(rows)


def print_coverage(summaries: list[Summary | Damaged]) -> None:
    print("\nWhat training uses:")
    rows = [
        [
            row.terrain_class,
            f"{row.entries} entr{'y' if row.entries == 1 else 'ies'}",
            f"{row.seconds:.1f} s",
            _heights(row.heights),
        ]
        for row in coverage.coverage(summaries)
    ]
    print_table(rows, indent="  ")
    if gaps := coverage.gaps(summaries):
        print("\nGaps:", *gaps, sep="\n  ")
    if credits := sorted({summary.source.credit for summary in readable(summaries)} - {""}):
        print("\nCredit:")
        print_table([[credit] for credit in credits], indent="  ")


def _heights(heights: tuple[float, ...]) -> str:
    if len(heights) > 8:
        return f"{len(heights)} heights, {heights[0]:.2f}-{heights[-1]:.2f} m"
    return ", ".join(f"{height:.2f}" for height in heights) + " m" * bool(heights)
