"""Motions in the layouts of other tools, out and in.

The readers and writers are imported on first use, since most commands need only the names.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mocap2e1.exchange.formats import FORMATS, Format, is_robot_motion

if TYPE_CHECKING:
    from mocap2e1.exchange.reading import Imported, read_motion
    from mocap2e1.exchange.writing import export_entry

__all__ = ["FORMATS", "Format", "Imported", "export_entry", "is_robot_motion", "read_motion"]

_HOMES = {"Imported": "reading", "read_motion": "reading", "export_entry": "writing"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
