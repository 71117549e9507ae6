"""A 1.73 m person in a T-pose, facing +x with Z up, and its animations as BVH text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mocap2e1.human import JOINTS, PARENTS
from mocap2e1.mocap.take import Rig
from mocap2e1.units import Floats

ANKLE_TO_HEEL = np.array([-0.06, 0.0, -0.08])  # m, to the back of the sole


@dataclass(frozen=True)
class Bone:
    name: str  # in a BVH file
    offset: Floats  # (3,), m, from its parent


_TRUNK = {
    "pelvis": ("Hips", 0, 0, 0),
    "spine": ("Spine", 0, 0, 0.27),
    "neck": ("Neck", 0, 0, 0.27),
    "head": ("Head", 0.01, 0, 0.13),
}
_LEFT = {
    "hip": ("UpLeg", 0, 0.09, 0),
    "knee": ("Leg", 0, 0, -0.42),
    "ankle": ("Foot", 0, 0, -0.41),
    "toe": ("ToeBase", 0.14, 0, -0.055),
    "shoulder": ("Arm", 0, 0.18, -0.04),
    "elbow": ("ForeArm", 0, 0.29, 0),
    "wrist": ("Hand", 0, 0.25, 0),
    "hand": ("HandMiddle1", 0, 0.09, 0),
}
_TIPS = {"head": (0, 0, 0.15), "l_hand": (0, 0.09, 0), "r_hand": (0, -0.09, 0)}
_TOE_TIP = (0.06, 0, 0)
_TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])

BONES = {joint: Bone(name, np.array(xyz, float)) for joint, (name, *xyz) in _TRUNK.items()} | {
    f"{side[0].lower()}_{joint}": Bone(side + name, np.array([x, sign * y, z], float))
    for side, sign in (("Left", 1), ("Right", -1))
    for joint, (name, x, y, z) in _LEFT.items()
}


@dataclass(frozen=True, eq=False)
class Figure:
    """An animation of `BONES`."""

    pelvis: Floats  # (T, 3)
    turns: dict[str, Floats]  # (T, 3, 3), world; a bone left out turns with its parent

    def positions(self, joints: Sequence[str]) -> Floats:
        """Return the (T, len(joints), 3) world positions."""
        rig = Rig(
            JOINTS,
            [JOINTS.index(parent) if parent else -1 for parent in PARENTS.values()],
            len(self.pelvis),
            lambda bone, _: (BONES[JOINTS[bone]].offset, self.local_turn(JOINTS[bone])),
        )
        bones = [JOINTS.index(joint) for joint in joints]
        return self.pelvis[:, None] + rig.pose(bones, slice(None))[0]

    def to_bvh(self, fps: float) -> str:
        """Return a BVH file's text, in centimetres with Y up."""
        columns = [100 * self.pelvis @ _TO_Y_UP.T]
        columns += [self._angles(joint) for joint in _depth_first("pelvis")]
        rows = [" ".join(f"{value:.4f}" for value in row) for row in np.hstack(columns)]
        motion = ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / fps:.8f}", *rows]
        return "\n".join(["HIERARCHY", *_hierarchy("pelvis"), *motion, ""])

    def _turn(self, joint: str | None) -> Floats:
        if joint is None:
            return np.eye(3)
        return self.turns[joint] if joint in self.turns else self._turn(PARENTS[joint])

    def local_turn(self, joint: str) -> Floats:
        """Return a bone's (T, 3, 3) rotations in its parent's axes."""
        return self._turn(PARENTS[joint]).swapaxes(-1, -2) @ self._turn(joint)

    def _angles(self, joint: str) -> Floats:
        """Return a joint's (T, 3) Z, Y and X channels, in degrees."""
        turn = _TO_Y_UP @ self.local_turn(joint) @ _TO_Y_UP.T
        z, x = np.arctan2(turn[:, 1, 0], turn[:, 0, 0]), np.arctan2(turn[:, 2, 1], turn[:, 2, 2])
        return np.degrees(np.column_stack([z, -np.arcsin(turn[:, 2, 0]), x]))


def _children(joint: str) -> list[str]:
    return [child for child, parent in PARENTS.items() if parent == joint]


def _depth_first(joint: str) -> list[str]:
    return [joint, *(each for child in _children(joint) for each in _depth_first(child))]


def _offset_line(offset: Floats) -> str:
    return "OFFSET {:.3f} {:.3f} {:.3f}".format(*(100 * _TO_Y_UP @ offset))


def _hierarchy(joint: str) -> Iterator[str]:
    is_root = PARENTS[joint] is None
    moves = "6 Xposition Yposition Zposition" if is_root else "3"
    body = [_offset_line(BONES[joint].offset), f"CHANNELS {moves} Zrotation Yrotation Xrotation"]
    body += [line for child in _children(joint) for line in _hierarchy(child)]
    if not _children(joint):
        body += ["End Site", "{", "  " + _offset_line(np.array(_TIPS.get(joint, _TOE_TIP))), "}"]
    yield from (f"{'ROOT' if is_root else 'JOINT'} {BONES[joint].name}", "{")
    yield from ("  " + line for line in body)
    yield "}"
