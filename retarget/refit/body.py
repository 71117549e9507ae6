"""Moves each hold with its surface, and the rest of the person after them."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.surfaces import LIMB_SITES, find_holds
from mocap2e1.retarget.refit.hips import leap_to, leg_room, smoothest_between
from mocap2e1.retarget.refit.limbs import bend, hand_is_stranded, lean
from mocap2e1.retarget.refit.limits import check_leap, check_spread
from mocap2e1.retarget.refit.warp import Warp, find_warp
from mocap2e1.retarget.vectors import UP, across, blurred, bridged, eased, frames_from
from mocap2e1.terrain import Terrain
from mocap2e1.units import Bools, Floats

_FOOT_SLACK = 0.025  # m that a foot makes up for by rising onto its toes
_CLEARANCE = 0.08  # m; a joint that passes higher over a surface need not rise all the way with it
_HIP_PLAY, _HIGHEST_LIFT = 0.1, 0.25  # m that the hips may dip, and a foot rise, against the body
_AROUND = 0.07 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


@dataclass(frozen=True, eq=False)
class _Moves:
    """When each of `LIMB_SITES` rests, and how far its hold has moved."""

    held: dict[str, Bools]  # (T,); frames are cleared here as holds are given up
    shifts: dict[str, Floats]  # (T, 3)

    def leg(self, side: str) -> tuple[Floats, Bools]:
        """Return the shift of a leg's foot or else its knee, and when either rests."""
        foot, knee = self.held[f"{side}_foot"], self.held[f"{side}_knee"]
        shift = np.where(foot[:, None], self.shifts[f"{side}_foot"], self.shifts[f"{side}_knee"])
        return shift * (foot | knee)[:, None], foot | knee

    def mean(self, weights: dict[str, float]) -> tuple[Floats, Bools]:
        """Return the mean shift of those of some limbs that rest, and when any does."""
        count = np.sum([weight * self.held[limb] for limb, weight in weights.items()], axis=0)
        total = np.sum([weight * self.shifts[limb] for limb, weight in weights.items()], axis=0)
        return total / np.maximum(count, 1)[:, None], count > 0


def refit(
    human: HumanMotion,
    contacts: Contacts,
    terrain: Terrain,
    height: float | None,
    depth: float | None,
) -> tuple[HumanMotion, Contacts, Terrain]:
    """Return a traversal, in the robot's metres, on an obstacle of another height or depth.

    A hold that the body can no longer keep to its end is left early or reached late, so that a
    climb onto something much higher becomes a leap.

    Raises:
        RefitError: There is no obstacle, or the new one is beyond this way of moving.
    """
    holds = find_holds(human, contacts, terrain)
    joints = [human.joint(SITES[LIMB_SITES[hold.limb][-1]])[hold.frames] for hold in holds]
    spots = [hold.under(path.mean(axis=0)) for hold, path in zip(holds, joints, strict=True)]
    floor = min((spot[2] for spot in spots), default=0.0)
    warp = find_warp(terrain, human.joint("pelvis"), floor, height, depth)
    moves = _Moves(
        held={limb: np.zeros(len(human), bool) for limb in LIMB_SITES},
        shifts={limb: np.zeros((len(human), 3)) for limb in LIMB_SITES},
    )
    for hold, spot in zip(holds, spots, strict=True):
        moves.held[hold.limb][hold.frames] = True
        moves.shifts[hold.limb][hold.frames] = warp.shift(spot)
    check_spread(np.array([*moves.held.values()]), np.array([*moves.shifts.values()]))

    hips = _hips_shift(human, terrain, warp, moves)
    moved = HumanMotion(human.positions + hips[:, None])
    hands, braced = moves.mean({"l_hand": 1, "r_hand": 1})
    lean(moved, blurred(_faded(hands - hips, braced)[:, 2], 4.0))
    for side in "lr":
        shift, rests = moves.leg(side)
        shift = _faded(shift - hips, rests)
        short = _to_clear(human.joint(f"{side}_toe"), terrain, warp) - (hips + shift)[:, 2]
        lift = blurred(np.clip(short, 0, _HIGHEST_LIFT) * ~rests, 3.0)
        shift[:, 2] += lift * eased(frames_from(rests) / 5)
        bend(moved, [f"{side}_{joint}" for joint in ("hip", "knee", "ankle", "toe")], shift)

        hand, rests = f"{side}_hand", moves.held[f"{side}_hand"]
        place = human.joint(hand) + moves.shifts[hand]
        rests &= ~hand_is_stranded(human, moved, side, place)
        arm = [f"{side}_{joint}" for joint in ("shoulder", "elbow", "wrist", "hand")]
        bend(moved, arm, _faded(place - moved.joint(hand), rests))
    kept = [moves.held[limb] for site in SITES for limb in LIMB_SITES if site in LIMB_SITES[limb]]
    return moved, Contacts(contacts.touching & np.column_stack(kept)), warp.moved(terrain)


def _hips_shift(human: HumanMotion, terrain: Terrain, warp: Warp, moves: _Moves) -> Floats:
    """Return the hips' (T, 3) shift, and give up the frames that a foot cannot keep with it."""
    held = moves.held
    wish = bridged(*moves.mean({"l_foot": 1, "r_foot": 1, "l_knee": 1, "r_knee": 1, "seat": 4}))
    wish[:, :2] = blurred(wish[:, :2], 6.0)
    least = _to_clear(human.joint("pelvis"), terrain, warp) - _HIP_PLAY
    least = np.where(held["seat"], moves.shifts["seat"][:, 2], least)
    most, reaches = np.where(held["seat"], least, np.inf), {}
    for side in "lr":
        shift, rests = moves.leg(side)
        low, high = leg_room(human, side, shift - across(wish, UP), held[f"{side}_knee"])
        least = np.where(rests, np.maximum(least, low), least)
        reaches[side] = np.where(rests, high, np.inf)

    needed = leap_to(least) if warp.factor > 1 else least
    short = {side: np.where(held[f"{side}_knee"], 0, needed - reaches[side]) for side in "lr"}
    climbing = np.diff(blurred(wish[:, 2], 10.0), prepend=wish[0, 2]) * (warp.factor - 1) >= 0
    check_leap(np.maximum(short["l"], short["r"]), climbing, held["l_hand"] | held["r_hand"])
    for side in "lr":
        held[f"{side}_foot"] &= short[side] < _FOOT_SLACK
        most = np.where(short[side] < _FOOT_SLACK, np.minimum(most, reaches[side]), most)
    wish[:, 2] = smoothest_between(wish[:, 2], np.minimum(least, most), most)
    return wish


def _to_clear(path: Floats, terrain: Terrain, warp: Warp) -> Floats:
    """Return how far a joint's (T, 3) path must rise to pass over what lies under it."""
    around = terrain.height(path[:, None, :2] + _AROUND)
    ground = np.where(around < path[:, 2:], around, 0).max(axis=1)
    spare = np.maximum(path[:, 2] - ground - _CLEARANCE, 0)
    return warp.shift(ground[:, None] * UP)[:, 2] - spare


def _faded(shift: Floats, rests: Bools) -> Floats:
    """Carry a limb's (T, 3) shift from each rest to the next. Far from any, it is none."""
    return bridged(shift, rests) * np.exp(-((frames_from(rests) / 20) ** 2))[:, None]
