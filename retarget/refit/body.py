"""Moves each hold with its surface, and the rest of the person after them."""

import numpy as np

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.measures.surfaces import LIMB_SITES, Hold, find_holds
from mocap2e1.retarget.refit.hips import leap_to, leg_room, smoothest_between
from mocap2e1.retarget.refit.warp import RefitError, Warp, find_warp
from mocap2e1.retarget.vectors import (
    UP,
    across,
    blurred,
    bridged,
    cross,
    dot,
    eased,
    frames_from,
    unit,
)
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Floats

_HIGHEST_HOP, _HIGHEST_MANTLE, _DEEPEST_DROP = 0.3, 0.55, 0.7
"""How much further than the person the hips may rise with no foot down, without and with a hand on
the obstacle, and how much further they may fall; in metres."""

_LONGEST_STRETCH = 0.25  # m that may be added between two limbs that rest at once
_FOOT_SLACK = 0.025  # m that a foot makes up for by rising onto its toes
_CLEARANCE = 0.08  # m; a joint that passes higher over a surface need not rise all the way with it

_AROUND = 0.07 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
_UPPER_BODY = [
    n for n, name in enumerate(JOINTS) if name[2:] not in ("hip", "knee", "ankle", "toe")
]


def refit(
    human: HumanMotion,
    contacts: Contacts,
    terrain: Terrain,
    height: float | None,
    depth: float | None,
) -> tuple[HumanMotion, Contacts, Terrain]:
    """Return a traversal, in the robot's metres, on an obstacle of another height or depth.

    Every hold stays. One that the body can no longer keep to its end is left early or reached
    late, so that a climb onto something much higher becomes a leap.

    Raises:
        RefitError: There is no obstacle, or the new one is beyond this way of moving.
    """
    holds = find_holds(human, contacts, terrain)
    spots = [_spot(human, hold) for hold in holds]
    floor = min((spot[2] for spot in spots), default=0.0)
    warp = find_warp(terrain, human.joint("pelvis"), floor, height, depth)
    held = {limb: np.zeros(len(human), bool) for limb in LIMB_SITES}
    shifts = {limb: np.zeros((len(human), 3)) for limb in LIMB_SITES}
    for hold, spot in zip(holds, spots, strict=True):
        held[hold.limb][hold.frames], shifts[hold.limb][hold.frames] = True, warp.shift(spot)
    _check_spread(held, shifts)

    hips = _hips_shift(human, terrain, warp, held, shifts)
    moved = HumanMotion(human.positions + hips[:, None])
    _lean(moved, [(shifts[f"{side}_hand"] - hips, held[f"{side}_hand"]) for side in "lr"])
    for side in "lr":
        shift, rests = _leg_shift(side, held, shifts)
        shift = _faded(shift - hips, rests)
        short = _to_clear(human.joint(f"{side}_toe"), terrain, warp) - (hips + shift)[:, 2]
        lift = blurred(np.clip(short, 0, 0.25) * ~rests, 3.0) * eased(frames_from(rests) / 5)
        shift[:, 2] += lift
        _bend(moved, [f"{side}_{joint}" for joint in ("hip", "knee", "ankle", "toe")], shift)
        _move_arm(moved, human, side, held[f"{side}_hand"], shifts[f"{side}_hand"])
    kept = [held[limb] for site in SITES for limb in LIMB_SITES if site in LIMB_SITES[limb]]
    return moved, Contacts(contacts.touching & np.column_stack(kept)), warp.moved(terrain)


def _spot(human: HumanMotion, hold: Hold) -> Floats:
    return hold.under(human.joint(SITES[LIMB_SITES[hold.limb][-1]])[hold.frames].mean(axis=0))


def _check_spread(held: dict[str, Bools], shifts: dict[str, Floats]) -> None:
    """Refuse a depth that pulls one hold too far from those before it."""
    rests, level = np.stack(list(held.values())), np.stack(list(shifts.values()))[..., :2]
    frames = np.flatnonzero(rests.any(axis=0))
    middle = level.sum(axis=0)[frames] / rests.sum(axis=0)[frames, None]
    apart = 2 * np.linalg.norm(level[:, frames] - middle, axis=2) * rests[:, frames]
    gaps = np.maximum(
        apart.max(axis=0), np.linalg.norm(np.diff(middle, axis=0, prepend=middle[:1]), axis=1)
    )
    if gaps.max(initial=0) > _LONGEST_STRETCH:
        raise RefitError(
            f"that depth is out of reach: at {frames[gaps.argmax()] * DT:.1f} s into the motion one "
            f"step would change by {gaps.max():.2f} m, and the E1 can make up {_LONGEST_STRETCH} m. "
            "Use a clip whose obstacle is closer to that depth"
        )


def _hips_shift(
    human: HumanMotion,
    terrain: Terrain,
    warp: Warp,
    held: dict[str, Bools],
    shifts: dict[str, Floats],
) -> Floats:
    """Return the hips' (T, 3) shift, and clear in `held` the frames that a foot cannot keep."""
    legs = {side: _leg_shift(side, held, shifts) for side in "lr"}
    bearing = sum(rests.astype(float) for _, rests in legs.values()) + 4 * held["seat"]
    total = legs["l"][0] + legs["r"][0] + 4 * shifts["seat"]
    wish = bridged(total / np.maximum(bearing, 1)[:, None], bearing > 0)
    wish[:, :2] = blurred(wish[:, :2], 6.0)

    least = np.where(
        held["seat"], shifts["seat"][:, 2], _to_clear(human.joint("pelvis"), terrain, warp) - 0.1
    )
    most, highest = np.where(held["seat"], least, np.inf), {}
    for side, (shift, rests) in legs.items():
        low, highest[side] = leg_room(human, side, shift - across(wish, UP), held[f"{side}_knee"])
        least = np.where(rests, np.maximum(least, low), least)
    climbing = np.gradient(blurred(wish[:, 2], 10.0)) * (warp.factor - 1) >= 0
    needed = leap_to(least) if warp.factor > 1 else least
    for side in "lr":
        foot, knee = held[f"{side}_foot"], held[f"{side}_knee"]
        short = np.where(foot & ~knee, needed - highest[side], 0)
        _check_leap(short, climbing, held)
        foot &= short < _FOOT_SLACK
        most = np.where(foot | knee, np.minimum(most, highest[side]), most)
    wish[:, 2] = smoothest_between(wish[:, 2], np.minimum(least, most), most)
    return wish


def _leg_shift(
    side: str, held: dict[str, Bools], shifts: dict[str, Floats]
) -> tuple[Floats, Bools]:
    foot, knee = held[f"{side}_foot"], held[f"{side}_knee"]
    shift = np.where(foot[:, None], shifts[f"{side}_foot"], shifts[f"{side}_knee"])
    return shift * (foot | knee)[:, None], foot | knee


def _to_clear(path: Floats, terrain: Terrain, warp: Warp) -> Floats:
    """Return how far a joint's (T, 3) path must rise to pass over what lies under it."""
    around = terrain.height(path[:, None, :2] + _AROUND)
    ground = np.where(around < path[:, 2:], around, 0).max(axis=1)
    spare = np.maximum(path[:, 2] - ground - _CLEARANCE, 0)
    return warp.shift(ground[:, None] * UP)[:, 2] - spare


def _check_leap(short: Floats, climbing: Bools, held: dict[str, Bools]) -> None:
    """Refuse where a leg falls too far short of the ground."""
    braced = frames_from(held["l_hand"] | held["r_hand"]) < 5
    limit = np.where(climbing, np.where(braced, _HIGHEST_MANTLE, _HIGHEST_HOP), _DEEPEST_DROP)
    frame = int(np.argmax(short - limit))
    if short[frame] > limit[frame]:
        feat = f"leap, {'even with' if braced[frame] else 'with no'} hands on the obstacle,"
        raise RefitError(
            f"that height is out of reach: at {frame * DT:.1f} s into the motion the E1 would have "
            f"to {feat if climbing[frame] else 'drop'} {short[frame]:.2f} m beyond the length of "
            f"its leg, and it can make up {limit[frame]:g} m. Ask for at least "
            f"{short[frame] - limit[frame] + 0.005:.2f} m less, or use a clip of a higher obstacle"
        )


def _lean(moved: HumanMotion, hands: list[tuple[Floats, Bools]]) -> None:
    """Turn the trunk about the hips, in place, to follow the hands that rest higher or lower."""
    pull = sum(shift[:, 2] * rests for shift, rests in hands)
    count = sum(rests.astype(float) for _, rests in hands)
    near = np.exp(-((frames_from(count > 0) / 25) ** 2))
    pull = blurred(bridged((pull / np.maximum(count, 1))[:, None], count > 0) * near[:, None], 4.0)
    pelvis = moved.joint("pelvis")[:, None].copy()
    trunk = moved.joint("neck") - pelvis[:, 0]
    old, new = unit(trunk)[:, None], unit(trunk + UP * pull * np.where(pull > 0, 2.0, 0.4))[:, None]
    points, axis = moved.positions[:, _UPPER_BODY] - pelvis, cross(old, new)
    swept = cross(axis, points)
    turned = points + swept + cross(axis, swept) / (1 + dot(old, new))[..., None]
    moved.positions[:, _UPPER_BODY] = pelvis + turned


def _move_arm(
    moved: HumanMotion, human: HumanMotion, side: str, rests: Bools, shift: Floats
) -> None:
    """Move a hand to its holds. It lets go, in `rests`, of one that ends up high behind the back."""
    shoulder, hand = moved.joint(f"{side}_shoulder"), human.joint(f"{side}_hand") + shift
    left = moved.joint("l_shoulder") - moved.joint("r_shoulder")
    behind = dot(hand - shoulder, cross(left, UP)) < 0
    before = (human.joint(f"{side}_shoulder") - human.joint(f"{side}_hand"))[:, 2]
    rests &= ~behind | ((shoulder - hand)[:, 2] > np.minimum(before - 0.05, 0.18))
    joints = [f"{side}_{joint}" for joint in ("shoulder", "elbow", "wrist", "hand")]
    _bend(moved, joints, _faded(hand - moved.joint(f"{side}_hand"), rests))


def _faded(shift: Floats, rests: Bools) -> Floats:
    """Carry a limb's (T, 3) shift from each rest to the next. Far from any, it is none."""
    return bridged(shift, rests) * np.exp(-((frames_from(rests) / 20) ** 2))[:, None]


def _bend(moved: HumanMotion, joints: list[str], shift: Floats) -> None:
    """Move a limb's end by `shift`, in place. Its middle joint bends to suit."""
    root, middle, end, tip = map(moved.joint, joints)
    upper, lower = np.linalg.norm(middle - root, axis=1), np.linalg.norm(end - middle, axis=1)
    hinge = unit(blurred(cross(middle - root, end - middle), 3.0))
    end += shift
    tip += shift
    line = unit(end - root)
    span = np.clip(np.linalg.norm(end - root, axis=1), np.abs(upper - lower) + 1e-6, upper + lower)
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    aside = np.sqrt(np.maximum(upper**2 - along**2, 0))
    bent = root + along[:, None] * line + aside[:, None] * unit(cross(line, hinge))
    middle += (bent - middle) * np.tanh(np.linalg.norm(shift, axis=1, keepdims=True) / 0.01)
