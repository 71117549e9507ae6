"""When the limbs of a person are at rest, and which resting feet carry the body."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.signals import length, planar, runs, velocity
from mocap2e1.units import FPS, Bools, Floats

TOE_HEIGHT, HAND_HEIGHT, SEAT_HEIGHT = 0.03, 0.03, 0.12
"""How far these joints typically lie above the surface that they rest on, in metres."""

_REST_SPEED = 0.3  # m/s
_REST_SHARE = 0.3  # of the pelvis's speed: a runner's planted foot is never quite still
_SHORTEST_REST = 4  # frames
_ANCHOR_TRAVEL = 0.08  # m that the pelvis moves over a limb that is fixed to something


@dataclass(frozen=True, eq=False)
class Rest:
    """One stay of a joint in one place."""

    joint: str
    frames: slice
    position: Floats  # (3,)
    wander: float  # m that the joint typically strayed from there
    travel: float  # m that the pelvis moved meanwhile

    @property
    def height(self) -> float:
        return float(self.position[2])

    def neighbour(self, name: str) -> str:
        """Return the joint of that name on the same side of the body."""
        return self.joint[:2] + name

    def distance(self, other: "Rest") -> float:
        """Return the horizontal distance to another rest."""
        dx, dy, _ = self.position - other.position
        return float(np.hypot(dx, dy))


def rest_speed(human: HumanMotion) -> Floats:
    """Return the (T,) speed under which a joint is at rest. A noisy capture is allowed more."""
    toes = [length(velocity(human.joint(toe))) for toe in ("l_toe", "r_toe")]
    noise = np.clip(3 * np.quantile(np.minimum(*toes), 0.4), _REST_SPEED, 2 * _REST_SPEED)
    return np.asarray(np.maximum(noise, _REST_SHARE * length(velocity(human.joint("pelvis")))))


def find_rests(human: HumanMotion, joints: tuple[str, ...], limit: Floats) -> list[Rest]:
    """Return, in order of time, the stays of some joints under a (T,) speed limit."""
    rests, pelvis = [], human.joint("pelvis")
    for joint in joints:
        path = human.joint(joint)
        speed = length(velocity(path))
        for frames in _join_twitches(runs(speed < limit, _SHORTEST_REST, 1), path):
            weights = 1 / (speed[frames] + 0.05) ** 2  # the stillest frames say where it was
            position = weights @ path[frames] / weights.sum()
            wander = length(path[frames] - position).mean()
            travel = length(pelvis[frames] - pelvis[frames.start]).max()
            rests.append(Rest(joint, frames, position, float(wander), float(travel)))
    return sorted(rests, key=lambda rest: rest.frames.start)


def _join_twitches(spans: list[slice], path: Floats) -> list[slice]:
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        if span.start - last.stop < 6 and length(path[span.start] - path[last.stop - 1]) < 0.04:
            joined[-1] = slice(last.start, span.stop)
        else:
            joined.append(span)
    return joined


def is_anchored(rest: Rest) -> bool:
    """Tell whether the body moved over a limb. A limb held in the air moves with the body."""
    return rest.travel > _ANCHOR_TRAVEL


def find_footholds(human: HumanMotion, toes: list[Rest], hands: list[Rest]) -> list[Rest]:
    """Return the rests of the toes on which the person must have stood.

    A foot also keeps still when it trails behind a kneeling knee, or hangs from an edge.
    """
    ends = (0, len(human))
    candidates = [
        rest
        for rest in toes
        if (is_anchored(rest) or _is_standing(human, rest, ends)) and _leg_can_push(human, rest)
    ]
    pelvis = human.joint("pelvis")
    pressing = [
        hand
        for hand in hands
        if pelvis[hand.frames, 2].max() > hand.height
        and any(
            abs(foot.height - hand.height) < 0.15 and foot.distance(hand) < 1
            for foot in around(candidates, hand.frames, 6.0)
        )
    ]
    holding = sorted(candidates + pressing, key=lambda rest: rest.frames.start)
    return [rest for rest in candidates if not _hangs(rest, around(holding, rest.frames, 10.0))]


def around(rests: list[Rest], frames: slice, seconds: float) -> list[Rest]:
    """Return those of some rests, in order of time, that start within `seconds` of `frames`."""
    first, last = (
        bisect_left(rests, frame, key=lambda rest: rest.frames.start)
        for frame in (frames.start - seconds * FPS, frames.stop + seconds * FPS)
    )
    return rests[first:last]


def _is_standing(human: HumanMotion, rest: Rest, ends: tuple[int, int]) -> bool:
    """Tell whether a foot is the lower one, under an upright body, as the take starts or ends."""
    frames = rest.frames
    if frames.start > ends[0] + 5 and frames.stop < ends[1] - 5:
        return False
    lowest = human.positions[frames, :, 2].min(axis=1).mean()
    offset = human.joint("pelvis")[frames].mean(axis=0) - rest.position
    return bool(rest.height < lowest + 0.05 and length(planar(offset)) < 0.35 * offset[2])


def _leg_can_push(human: HumanMotion, rest: Rest) -> bool:
    knee = human.joint(rest.neighbour("knee"))[rest.frames]
    rise = knee[:, 2].max() - rest.height
    pelvis_above = human.joint("pelvis")[rest.frames, 2].max() > rest.height + 0.15
    return bool(
        pelvis_above and (rise > 0.35 or (rise > 0.2 and length(knee - knee[0]).max() > 0.12))
    )


def _hangs(foot: Rest, others: list[Rest]) -> bool:
    """Tell whether a limb steeply above a foot held the body all the while that it rested."""
    if foot.travel > max(0.3, 40 * foot.wander):  # too still to have hung from a moving body
        return False
    start, stop = foot.frames.start, foot.frames.stop
    above = [
        other.frames
        for other in others
        if other.frames.stop > start
        and other.frames.start < stop
        and other.height - foot.height > max(0.25, 0.7 * other.distance(foot))
    ]
    if not above:
        return False
    alone: Bools = np.ones(stop - start, bool)
    for frames in above:
        alone[max(frames.start - 5 - start, 0) : frames.stop + 5 - start] = False
    return bool(alone.sum() < _SHORTEST_REST)
