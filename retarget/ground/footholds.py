"""Which resting feet carried the body.

A foot also keeps still at the top of a kick or a tuck, behind a kneeling knee, and while it hangs
from an edge. None of those shows a surface.
"""

import numpy as np

from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.retarget.ground.rests import HANDS, SHORTEST_REST, TOES, Rest, around, find_rests
from mocap2e1.retarget.ground.signals import length, planar, velocity, widened
from mocap2e1.units import Floats

_FALLING = -5.5  # m/s²; a body that accelerates downwards faster is not being carried
_MASS_SHARES = {"pelvis": 0.2, "spine": 0.22, "neck": 0.12, "head": 0.08} | {
    f"{side}_{joint}": share
    for side in "lr"
    for joint, share in {"knee": 0.1, "ankle": 0.04, "elbow": 0.035, "wrist": 0.015}.items()
}


def centre_of_mass(human: HumanMotion) -> Floats:
    """Return the (T, 3) path of the person's centre of mass, roughly."""
    return np.array([_MASS_SHARES.get(joint, 0) for joint in JOINTS]) @ human.positions


def find_footholds(human: HumanMotion, limit: Floats) -> list[Rest]:
    """Return, in order of time, the rests of the toes on which the person must have stood.

    Args:
        human: The motion.
        limit: (T,) speed under which a joint is at rest.
    """
    lowest = human.positions[..., 2].min(axis=1)
    lift = velocity(velocity(centre_of_mass(human)[:, 2]))
    planted = [
        rest
        for rest in find_rests(human, TOES, limit)
        if (_is_anchored(rest) or _is_standing(human, rest, lowest))
        and _leg_can_push(human, rest)
        and lift[rest.frames].mean() > _FALLING
    ]
    pressing = [hand for hand in find_rests(human, HANDS, limit) if _presses(human, hand, planted)]
    holding = sorted(planted + pressing, key=lambda rest: rest.frames.start)
    planted = [rest for rest in planted if not _hangs(rest, around(holding, rest.frames, 10.0))]
    proven = [rest for rest in planted if _is_pinned(rest) or _carries_body(rest, lowest)]
    return [
        rest
        for rest in planted
        if any(
            abs(other.height - rest.height) < 0.08 and other.distance(rest) < 1
            for other in around(proven, rest.frames, 5.0)
        )
    ]


def _is_anchored(foot: Rest) -> bool:
    """Tell whether the body moved over a foot. One that is held in the air moves with the body."""
    return foot.travel > min(max(0.04, 25 * foot.wander), 0.08)


def _is_standing(human: HumanMotion, rest: Rest, lowest: Floats) -> bool:
    """Tell whether a foot is the lower one, under an upright body, as the take starts or ends."""
    frames = rest.frames
    if frames.start > 5 and frames.stop < len(human) - 5:
        return False
    offset = human.joint("pelvis")[frames].mean(axis=0) - rest.position
    upright = length(planar(offset)) < 0.6 * offset[2]
    return bool(upright and rest.height < lowest[frames].mean() + 0.05)


def _leg_can_push(human: HumanMotion, rest: Rest) -> bool:
    knee = human.joint(rest.neighbour("knee"))[rest.frames]
    rise = knee[:, 2].max() - rest.height
    knee_is_up = rise > 0.35 or (rise > 0.2 and length(knee - knee[0]).max() > 0.12)
    return bool(knee_is_up and human.joint("pelvis")[rest.frames, 2].max() > rest.height + 0.15)


def _presses(human: HumanMotion, hand: Rest, feet: list[Rest]) -> bool:
    """Tell whether the body rose over a hand that rests beside where a foot did."""
    return human.joint("pelvis")[hand.frames, 2].max() > hand.height and any(
        abs(foot.height - hand.height) < 0.15 and foot.distance(hand) < 1
        for foot in around(feet, hand.frames, 6.0)
    )


def _hangs(foot: Rest, others: list[Rest]) -> bool:
    """Tell whether a limb steeply above a foot held the body all the while that it rested."""
    if foot.travel > max(0.15, 55 * foot.wander):  # too still to have hung from a moving body
        return False
    start, stop = foot.frames.start, foot.frames.stop
    alone = np.ones(stop - start, bool)
    for other in others:
        meanwhile = other.frames.stop > start and other.frames.start < stop
        if meanwhile and other.height - foot.height > max(0.25, 0.7 * other.distance(foot)):
            alone[max(other.frames.start - 5 - start, 0) : other.frames.stop + 5 - start] = False
    return bool(alone.sum() < SHORTEST_REST)


def _is_pinned(foot: Rest) -> bool:
    """Tell whether a foot kept stiller, under a moving body, than anyone can hold it in the air."""
    return foot.duration > 0.3 and foot.travel > max(0.09, 30 * foot.wander)


def _carries_body(foot: Rest, lowest: Floats) -> bool:
    """Tell whether the rest of the body came up to a foot's level, or at least left the ground."""
    ground = lowest[widened(foot.frames, 15)].min()
    return bool(lowest[foot.frames].max() > min(foot.height - 0.08, ground + 0.12))
