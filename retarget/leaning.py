"""What is asked of the hands, the knees and the seat while they rest on something."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.measures.surfaces import LIMB_LINKS, Hold, frames_held
from mocap2e1.retarget.vectors import UP, bridged, frames_from
from mocap2e1.retarget.wishes import Reach, Rest, Stay, Wish
from mocap2e1.robot import Robot
from mocap2e1.robot.description import Shape
from mocap2e1.units import Floats

_INSIDE = 0.04  # m from a face's rim, and above the face, at which a limb is aimed
_LONGEST_PULL = 0.12  # m by which a hold moves to get there
_APPROACH = 15  # frames before and after a hold in which the limb heads for it


def leaning_wishes(robot: Robot, human: HumanMotion, holds: list[Hold]) -> list[Wish]:
    wishes: list[Wish] = []
    for side in "lr":
        knee, hand = LIMB_LINKS[f"{side}_knee"], LIMB_LINKS[f"{side}_hand"]
        for limb, joint, link, shape, strength in (
            (f"{side}_knee", "knee", knee, -1, 1.0),
            (f"{side}_hand", "hand", hand, -1, 1.0),
            ("seat", "hip", knee - 1, 0, 0.2),  # the E1 sits on its thighs' motors
        ):
            if own := [hold for hold in holds if hold.limb == limb]:
                path = human.joint(f"{side}_{joint}")
                wishes += _rest(link, robot.links[link].hull[shape], path, own, strength)
    return wishes


def _rest(link: int, shape: Shape, path: Floats, holds: list[Hold], strength: float) -> list[Wish]:
    """Lay a shape on the faces of its holds. Below full `strength` it may slide and hover."""
    count, centre = len(path), np.array(shape.position)
    half_size, radius = (
        (np.array(shape.size), 0.0) if shape.kind == "box" else (0 * UP, shape.size[0])
    )
    held, plane, target = frames_held(count, holds), np.tile([*UP, 0], (count, 1)), path.copy()
    for hold in holds:
        plane[hold.frames] = hold.plane - [0, 0, 0, radius + 0.002]
        spot = hold.under(path[hold.frames])
        spot -= np.clip(hold.beyond(spot) + _INSIDE, 0, _LONGEST_PULL) @ hold.rim[:, :3]
        target[hold.frames] = spot + _INSIDE * hold.plane[:3]
    near = np.clip(1 - frames_from(held) / _APPROACH, 0, 1) ** 2
    grips = held & np.append(held[1:], False) & (strength == 1)
    tip = centre - 0.6 * half_size * UP
    return [
        Reach(
            link, tip, path + bridged(target - path, held), np.outer(near * strength, [7, 7, 10])
        ),
        Rest(
            link,
            centre,
            half_size,
            firm=False,
            plane=plane,
            weight=60.0 * strength * held,
            travel=np.zeros((count, 3)),
            grip=60.0 * grips,
            twist=np.zeros(count),
        ),
        *(
            Stay(link, tip, hold.frames, hold.rim, 25.0)
            for hold in holds
            if strength == 1 and hold.rim.size
        ),
    ]
