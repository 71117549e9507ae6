"""Motions in the layouts of other tools, out and in.

The readers and writers are imported on first use, since most commands need only the names.
"""

from typing import TYPE_CHECKING

from mocap2e1.exchange.formats import FORMATS, Format, is_robot_motion
from mocap2e1.lazy import lazy_names

if TYPE_CHECKING:
    from mocap2e1.exchange.reading import Imported, read_motion
    from mocap2e1.exchange.writing import export_entry

__all__ = ["FORMATS", "Format", "Imported", "export_entry", "is_robot_motion", "read_motion"]

__getattr__ = lazy_names(
    __name__, {"Imported": "reading", "read_motion": "reading", "export_entry": "writing"}
)
