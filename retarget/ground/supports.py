"""The hands, knees and seat that bore weight above the floor, and the surface under each."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.footholds import centre_of_mass
from mocap2e1.retarget.ground.levels import SMALLEST_OBSTACLE
from mocap2e1.retarget.ground.rests import (
    HAND_HEIGHT,
    HANDS,
    SEAT_HEIGHT,
    TOES,
    Rest,
    around,
    find_rests,
)
from mocap2e1.retarget.ground.signals import flags_of, length, planar, runs
from mocap2e1.units import FPS, Bools, Floats

_ABOVE_SURFACE = {"hand": (-0.14, 0.12), "knee": (0.0, 0.18), "pelvis": (0.02, 0.22)}  # m


@dataclass(frozen=True, eq=False)
class Support:
    """A rest on a level surface."""

    rest: Rest
    level: float
    alone: bool = False  # a vaulting box or a chair, which no foot touched


def find_supports(human: HumanMotion, feet: list[Support], limit: Floats) -> list[Support]:
    """Return the rests of the hands, knees and seat above the floor.

    Stillness alone proves nothing, so each needs a surface that a foot found, a vault, or a pose
    that would topple without it.

    Args:
        human: The motion, free of drift.
        feet: The footholds, in order of time.
        limit: (T,) speed under which a joint is at rest.
    """
    holds, levels = [foot.rest for foot in feet], {foot.rest: foot.level for foot in feet}
    standing = {
        toe: flags_of([hold.frames for hold in holds if hold.joint == toe], len(human))
        for toe in TOES
    }
    airborne = ~(standing["l_toe"] | standing["r_toe"])
    supports = []
    for rest in find_rests(human, (*HANDS, "l_knee", "r_knee", "pelvis"), limit):
        nearby = [Support(hold, levels[hold]) for hold in around(holds, rest.frames, 8.0)]
        if top := _top_beneath(rest, nearby):
            if _bears_weight(human, rest, standing):
                supports.append(Support(rest, top))
            continue
        vaulted = rest.joint.endswith("hand") and _is_vault(human, rest, airborne)
        if vaulted or (rest.joint == "pelvis" and _is_seated(human, rest)):
            level = rest.height - (HAND_HEIGHT if vaulted else SEAT_HEIGHT)
            ground = min((foot.level for foot in nearby), default=0)
            known = any(
                foot.level and abs(foot.level - level) < 0.2 and foot.rest.distance(rest) < 0.8
                for foot in nearby
            )
            if level > ground + SMALLEST_OBSTACLE and not known:
                supports.append(Support(rest, level, alone=True))
    return supports


def _top_beneath(rest: Rest, feet: list[Support]) -> float:
    """Return the height of a stood-on top that reaches under a resting joint, or else 0."""
    low, high = _ABOVE_SURFACE[rest.joint.split("_")[-1]]
    tops = [foot for foot in feet if foot.level and low < rest.height - foot.level < high]
    if not tops:
        return 0.0
    top = min(tops, key=lambda foot: foot.rest.distance(rest))
    # A hand on a rail is level with some stair farther up, but it is nearer to those below.
    lower = [
        foot.rest.distance(rest) + (0.15 if foot.level else 0.45)
        for foot in feet
        if foot.level < top.level - SMALLEST_OBSTACLE
    ]
    return top.level if top.rest.distance(rest) < min([1.0, *lower]) else 0.0


def _bears_weight(human: HumanMotion, rest: Rest, standing: dict[str, Bools]) -> bool:
    """Tell a limb on a surface from one that merely pauses beside it, at its height."""
    frames = rest.frames
    if rest.joint == "pelvis":
        return _is_folded(human, rest) and rest.duration > 0.2
    if rest.joint.endswith("knee"):
        shin = rest.height - human.joint(rest.neighbour("ankle"))[frames, 2].mean()
        on_foot = standing[rest.neighbour("toe")][frames].mean() > 0.5
        return bool(shin < 0.3 and rest.travel > 0.04 and not on_foot)
    return rest.travel > 0.1 and rest.wander < 0.15 * rest.travel


def _is_vault(human: HumanMotion, hand: Rest, airborne: Bools) -> bool:
    """Tell whether the body left the ground from a planted hand and swung its feet past it."""
    start, stop = hand.frames.start, hand.frames.stop
    planted = stop - start > 6 and hand.travel > 0.3 and hand.wander < 0.08 * hand.travel
    if not planted or not airborne[start : stop + 3].any():
        return False
    toes = [human.joint(toe)[start : stop + FPS // 2, 2].max() for toe in TOES]
    arm = human.joint(hand.neighbour("shoulder"))[hand.frames, 2].max() - hand.height
    return bool(min(toes) > hand.height - 0.1 and arm > 0.3)


def _is_seated(human: HumanMotion, seat: Rest) -> bool:
    """Tell sitting from squatting: the centre of mass stays well behind both heels."""
    if seat.duration < 0.5 or not _is_folded(human, seat):
        return False
    body = human[seat.frames]
    mass = centre_of_mass(body)
    ahead = planar(body.joint("l_knee") + body.joint("r_knee") - 2 * body.joint("pelvis"))
    ahead /= length(ahead)[:, None] + 1e-9
    heels = np.stack([body.joint("l_ankle"), body.joint("r_ankle")]) - mass
    behind = (planar(heels) * ahead).sum(axis=2).min(axis=0) > 0.12
    sole = min(body.joint(toe)[:, 2].min() for toe in TOES)
    props = [body.joint(f"{side}_{joint}")[:, 2] for side in "lr" for joint in ("hand", "knee")]
    unpropped = np.min(props, axis=0) > sole + 0.2
    return bool(runs(behind & unpropped, int(0.4 * FPS)))


def _is_folded(human: HumanMotion, seat: Rest) -> bool:
    """Tell whether both thighs point more forward than down."""
    knees = [human.joint(knee)[seat.frames, 2] for knee in ("l_knee", "r_knee")]
    return bool((human.joint("pelvis")[seat.frames, 2] - np.minimum(*knees)).min() < 0.27)
