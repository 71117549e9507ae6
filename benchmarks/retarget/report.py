"""Markdown tables of measures."""

from collections.abc import Iterable
from math import degrees

_UNITS = {  # a column's title, and how its figure is written
    "penetration": ("penetration", lambda value: f"{100 * value:.2f} cm"),
    "self_penetration": ("self-penetration", lambda value: f"{100 * value:.2f} cm"),
    "skating": ("skating", "{:.1%}".format),
    "support": ("support", "{:.1%}".format),
    "support_gap": ("support against the source's", lambda value: f"{100 * value:.1f} points"),
    "contact_kept": ("contact kept", "{:.2f}".format),
    "range_use": ("range used", "{:.4f}".format),
    "speed_use": ("speed used", "{:.3f}".format),
    "limb_error": ("limb error", lambda value: f"{degrees(value):.1f}°"),
    "sole_tilt": ("sole tilt", lambda value: f"{degrees(value):.2f}°"),
    "off_balance": ("off balance", "{:.0%}".format),
    "jitter": ("jitter", lambda value: f"{1000 * value:.2f} mm"),
    "source_jitter": ("the source's jitter", lambda value: f"{1000 * value:.2f} mm"),
}


def title(measure: str) -> str:
    return _UNITS[measure][0]


def figure(measures: dict[str, float], name: str) -> str:
    return str(_UNITS[name][1](measures[name])) if name in measures else ""


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(cells), "|")
    print(flush=True)
