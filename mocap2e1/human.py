"""The one human-motion type that every file format becomes."""

from dataclasses import dataclass

from mocap2e1.units import DT, Floats

_SIDE_PARENTS = {
    "{}_hip": "pelvis",
    "{}_knee": "{}_hip",
    "{}_ankle": "{}_knee",
    "{}_toe": "{}_ankle",  # the ball of the foot
    "{}_shoulder": "neck",
    "{}_elbow": "{}_shoulder",
    "{}_wrist": "{}_elbow",
    "{}_hand": "{}_wrist",  # the knuckle of the middle finger
}

PARENTS: dict[str, str | None] = {
    "pelvis": None,  # midway between the hips
    "spine": "pelvis",  # midway between the pelvis and the neck
    "neck": "spine",  # midway between the shoulders
    "head": "neck",
    **{
        joint.format(side): parent.format(side)
        for side in "lr"
        for joint, parent in _SIDE_PARENTS.items()
    },
}
JOINTS = tuple(PARENTS)


@dataclass(frozen=True, eq=False)
class HumanMotion:
    """Joint centres over time, at 50 Hz, in metres, with Z up and the floor at z = 0.

    It holds positions alone, so a source's rest pose and bone axes cannot leak into later stages.
    """

    positions: Floats  # (T, len(JOINTS), 3)

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, frames: slice) -> "HumanMotion":
        return HumanMotion(self.positions[frames])

    @property
    def duration(self) -> float:
        return (len(self) - 1) * DT

    def joint(self, name: str) -> Floats:
        """Return the (T, 3) path of one of `JOINTS`."""
        return self.positions[:, JOINTS.index(name)]
