"""Motions in the layouts of other tools."""

from pathlib import Path
from typing import Literal

from mocap2e1.library import Entry

Format = Literal["mujoco"]


def export_entry(entry: Entry, format: Format, output: Path, *, retargeted: bool = False) -> Path:
    """Write an entry's best motion into the folder `output/NAME`, and return that folder."""
    from mocap2e1.exchange.mujoco import write_mujoco

    motion = entry.retargeted if retargeted else entry.motion
    write_mujoco(output / entry.name, entry.robot, entry.terrain, motion)
    return output / entry.name
