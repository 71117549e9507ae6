"""A motion on its way in: what a file says, and whether that can be an E1."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.exchange.layout import WAIST_ROLL
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot, e1
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.names import plain_name
from mocap2e1.units import Floats

WXYZ = [3, 0, 1, 2]
"""Picks w, x, y and z from an xyzw quaternion."""

LARGEST_MISMATCH = 0.05
"""How far a file's bodies may lie from ours on average, in metres. The vendor's are up to 0.04."""

_OUT_OF_RANGE = 0.35  # rad beyond a joint's range, which no retargeting of the E1 leaves


@dataclass(frozen=True, eq=False)
class Poses:
    """What a format's reader returns."""

    format: str
    fps: float | None  # None if the file stores no rate
    position: Floats  # (T, 3), of the base
    quat: Floats  # (T, 4), wxyz
    joints: tuple[str, ...]
    angles: Floats  # (T, len(joints))
    bodies: dict[str, Floats] = field(default_factory=dict)  # (T, 3) origins in the world, by name

    def qpos(self) -> Floats:
        """Return (T, 30) poses. Joints that the file lacks are at their default angles."""
        qpos = np.hstack(
            [self.position, self.quat, np.tile(e1().default_angles, (len(self.quat), 1))]
        )
        for name, column in zip(self.joints, self.angles.T, strict=True):
            if name in JOINT_NAMES:
                qpos[:, 7 + JOINT_NAMES.index(name)] = column
        return qpos

    def mismatch(self) -> float:
        """Return the mean distance from the file's bodies to where its angles put them."""
        frames = slice(None, None, len(self.quat) // 200 + 1)
        ours = link_states(e1(), self.qpos()[frames]).pos
        distances = [
            np.linalg.norm(ours[:, LINK_NAMES.index(name)] - theirs[frames], axis=1)
            for name, theirs in self.bodies.items()
            if name in LINK_NAMES
        ]
        return float(np.mean(distances)) if distances else 0.0

    def check(self, path: Path, robot: Robot) -> None:
        """Raise where the values betray another robot, order or unit than the format's."""
        self._check_names(path)
        self._check_base(path)
        low, high = robot.ranges.T
        angles = self.qpos()[:, 7:]
        excess = np.quantile(np.maximum(angles - high, low - angles), 0.9, axis=0)
        if excess.max() > _OUT_OF_RANGE:
            raise FileError(
                path,
                f"its {plain_name(JOINT_NAMES[excess.argmax()])} lies {excess.max():.2f} rad "
                "outside the E1's range",
                f"A {self.format} file needs radians, in that format's order of joints",
            )
        if (mismatch := self.mismatch()) > LARGEST_MISMATCH:
            raise FileError(
                path,
                f"its bodies lie {100 * mismatch:.0f} cm on average from where its joint angles "
                "put the E1's",
                "Check its robot, and its order of joints, bodies and quaternions",
            )

    def _check_names(self, path: Path) -> None:
        for name, count in Counter(self.joints).items():
            if name not in (*JOINT_NAMES, WAIST_ROLL):
                raise FileError(path, f"it names a joint {name!r}, which the E1 does not have")
            if count > 1:
                raise FileError(path, f"it names the joint {name} {count} times")

    def _check_base(self, path: Path) -> None:
        lengths = np.linalg.norm(self.quat, axis=1)
        if (wrong := np.abs(lengths - 1) > 0.02).any():
            frame = wrong.argmax()
            raise FileError(
                path,
                f"the base's quaternion has the length {lengths[frame]:.3g} in frame {frame}",
                "The base's position must come first, then its quaternion, then the joints",
            )
        upright = 1 - 2 * (self.quat[:, 1] ** 2 + self.quat[:, 2] ** 2)
        if np.mean((upright < 0.5) & (self.position[:, 2] > 0.6)) > 0.8:
            raise FileError(
                path,
                "the base is at standing height but lies on its side or upside down",
                f"Check the order of its quaternions against the {self.format} format's",
            )
