"""The hands, knees and seat that bore weight above the floor, and the surface under each."""

from dataclasses import dataclass, replace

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
from mocap2e1.retarget.ground.signals import flags_of, length, overlap, planar, runs, widened
from mocap2e1.units import FPS, Bools, Floats

_ABOVE_SURFACE = {"hand": (-0.14, 0.12), "knee": (0.0, 0.18), "pelvis": (0.02, 0.22)}  # m


@dataclass(frozen=True, eq=False)
class Support:
    """A rest on a level surface."""

    rest: Rest
    level: float
    alone: bool = False  # a vaulting box or a chair, which no foot touched


def find_supports(
    human: HumanMotion, footholds: list[Rest], levels: dict[Rest, float], limit: Floats
) -> list[Support]:
    """Return the rests of the hands, knees and seat above the floor.

    Stillness alone proves nothing, so each needs a surface that a foot found, a body held
    aloft, or a pose that would topple without it.

    Args:
        human: The motion, free of drift.
        footholds: In order of time.
        levels: The heights of those that are on level ground.
        limit: (T,) speed under which a joint is at rest.
    """
    holds = [hold for hold in footholds if hold in levels]
    standing = {
        toe: flags_of([hold.frames for hold in footholds if hold.joint == toe], len(human))
        for toe in TOES
    }
    airborne = ~(standing["l_toe"] | standing["r_toe"])
    lowest = np.where(airborne, human.positions[..., 2].min(axis=1), 0)
    supports: list[Support] = []
    for rest in find_rests(human, (*HANDS, "l_knee", "r_knee", "pelvis"), limit):
        nearby = [Support(hold, levels[hold]) for hold in around(holds, rest.frames, 8.0)]
        lately = widened(rest.frames, FPS)
        leaned_on = [s for s in supports[-8:] if s.alone and overlap(s.rest.frames, lately)]
        if top := _top_beneath(rest, nearby + leaned_on):
            if _bears_weight(human, rest, standing):
                supports.append(replace(top, rest=rest))
            continue
        ground = min((foot.level for foot in nearby), default=0) + SMALLEST_OBSTACLE
        if rest.joint in HANDS:
            level = rest.height - HAND_HEIGHT
            proven = _is_vault(human, rest, airborne) or _is_press(human, rest, lowest > ground)
        else:
            level = rest.height - SEAT_HEIGHT
            proven = rest.joint == "pelvis" and _is_seated(human, rest)
        if proven and level > ground and not _is_beside_top(rest, level, nearby):
            supports.append(Support(rest, level, alone=True))
    return supports


def _top_beneath(rest: Rest, known: list[Support]) -> Support | None:
    """Return a known support whose top reaches under a resting joint."""
    low, high = _ABOVE_SURFACE[rest.joint.split("_")[-1]]
    tops = [other for other in known if other.level and low < rest.height - other.level < high]
    if not tops:
        return None
    top = min(tops, key=lambda other: other.rest.distance(rest))
    # A hand on a rail is level with some stair farther up, but it is nearer to those below.
    lower = [
        other.rest.distance(rest) + (0.15 if other.level else 0.45)
        for other in known
        if other.level < top.level - SMALLEST_OBSTACLE and not top.alone
    ]
    return top if top.rest.distance(rest) < min([1.0, *lower]) else None


def _is_beside_top(rest: Rest, level: float, feet: list[Support]) -> bool:
    """Tell whether a surface is a stood-on one, read a little wrong."""
    return any(
        foot.level and abs(foot.level - level) < 0.2 and foot.rest.distance(rest) < 0.8
        for foot in feet
    )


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


def _is_press(human: HumanMotion, hand: Rest, aloft: Bools) -> bool:
    """Tell whether the body stayed aloft over a planted hand for longer than a jump lasts."""
    arm = human.joint(hand.neighbour("shoulder"))[hand.frames, 2] - hand.height
    planted = hand.travel > max(0.15, 10 * hand.wander)
    return bool(planted and (aloft[hand.frames] & (arm > 0.25)).sum() > 0.8 * FPS)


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
