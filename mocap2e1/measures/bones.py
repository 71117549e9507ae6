"""The limb segments that a person and the E1 have in common."""

from typing import NamedTuple

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.units import Floats


class Bone(NamedTuple):
    """A segment that runs from a link's origin to the point `tip`, and between two human joints."""

    link: int
    tip: Floats  # (3,), in the link's frame
    start: str
    end: str

    def direction(self, human: HumanMotion) -> Floats:
        """Return the (T, 3) unit vectors along the person's segment."""
        vectors = human.joint(self.end) - human.joint(self.start)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def bones(robot: Robot) -> dict[str, Bone]:
    """Return `l_thigh`, `l_shin`, `l_upper_arm`, `l_forearm`, and the same on the right."""
    links = {link.name: link for link in robot.links}
    found = {}
    for side in "lr":
        for name, start, end, own, *beyond in (
            ("thigh", "hip", "knee", "leg_hip_pitch", "leg_knee"),
            ("shin", "knee", "ankle", "leg_knee", "leg_ankle_pitch"),
            ("upper_arm", "shoulder", "elbow", "arm_shoulder_roll", "arm_shoulder_yaw"),
            ("forearm", "elbow", "wrist", "arm_elbow_pitch", "arm_elbow_yaw"),
        ):
            found[f"{side}_{name}"] = Bone(
                link=LINK_NAMES.index(f"{side}_{own}_link"),
                tip=np.array(links[f"{side}_{beyond[0]}_link"].position),
                start=f"{side}_{start}",
                end=f"{side}_{end}",
            )
    return found
