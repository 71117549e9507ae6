"""The orders in which other tools list the E1's joints and bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, e1
from mocap2e1.robot.names import TORSO
from mocap2e1.units import Floats

WAIST_ROLL = "waist_roll_joint"
"""The 24th joint of some of the vendor's models. Ours has it welded at zero."""


@dataclass(frozen=True)
class Layout:
    """Names of joints and of bodies, in the order of a file's columns."""

    joints: tuple[str, ...]
    bodies: tuple[str, ...]

    def columns(self, values: Floats) -> Floats:
        """Return (T, 23) values of `JOINT_NAMES` as this layout's columns. Waist roll gets 0."""
        ours = dict(zip(JOINT_NAMES, values.T, strict=True))
        return np.column_stack([ours.get(name, np.zeros(len(values))) for name in self.joints])


def mujoco_layout(waist_roll: bool) -> Layout:
    """Depth first. MuJoCo keeps the torso as a body even where it is welded."""
    joints = tuple(map(_joint_of, LINK_NAMES[1:]))
    return Layout(joints if waist_roll else JOINT_NAMES, LINK_NAMES)


def tree_layout(waist_roll: bool) -> Layout:
    """Depth first, with the base and one body for each joint."""
    return _of_links([name for name in LINK_NAMES if waist_roll or name != TORSO])


def isaac_layout(waist_roll: bool) -> Layout:
    """Breadth first. Isaac merges a welded torso into the waist, so the arms move up a level."""
    depths: dict[str | None, int] = {None: 0}
    for link in e1().links:
        depths[link.name] = depths[link.parent] + (waist_roll or link.name != TORSO)
    return _of_links(sorted(tree_layout(waist_roll).bodies, key=depths.__getitem__))


def has_waist_roll(path: Path, joint_count: int) -> bool:
    """Tell which of the E1's two models a file is for, or raise if it is for neither."""
    if joint_count not in (23, 24):
        raise FileError(
            path,
            f"it has values for {joint_count} joints, where the E1 has 23, or 24 with waist roll",
            "Convert the human clip that it was made from",
        )
    return joint_count == 24


def _of_links(links: Sequence[str]) -> Layout:
    return Layout(tuple(map(_joint_of, links[1:])), tuple(links))


def _joint_of(link: str) -> str:
    return link.removesuffix("_link") + "_joint"
