"""When the limbs of a person are at rest."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.retarget.ground.signals import length, runs, velocity
from mocap2e1.units import DT, FPS, Floats

TOE_HEIGHT, HAND_HEIGHT, SEAT_HEIGHT = 0.03, 0.03, 0.1
"""How far these joints typically lie above the surface that they rest on, in metres."""

TOES, HANDS = ("l_toe", "r_toe"), ("l_hand", "r_hand")

SHORTEST_REST = 4
"""Frames."""

_REST_SPEED = 0.3  # m/s
_REST_SHARE = 0.3  # of the pelvis's speed: a runner's planted foot is never quite still


@dataclass(frozen=True, eq=False)
class Rest:
    """One stay of a joint in one place."""

    joint: str
    frames: slice
    position: Floats  # (3,)
    wander: float  # m that the joint typically strayed from there
    travel: float  # m that the pelvis moved against it meanwhile
    creep: float  # m/s at which it rose, in the middle of the stay
    on_tiptoe: bool  # a toe, with the ankle straight above it throughout

    @property
    def height(self) -> float:
        return float(self.position[2])

    @property
    def duration(self) -> float:
        return float((self.frames.stop - self.frames.start) * DT)

    def neighbour(self, name: str) -> str:
        """Return the joint of that name on the same side of the body."""
        return self.joint[:2] + name

    def distance(self, other: "Rest") -> float:
        """Return the horizontal distance to another rest."""
        dx, dy, _ = self.position - other.position
        return float(np.hypot(dx, dy))


def rest_speed(human: HumanMotion) -> Floats:
    """Return the (T,) speed under which a joint is at rest. A noisy capture is allowed more."""
    toes = [length(velocity(human.joint(toe))) for toe in TOES]
    noise = np.clip(3 * np.quantile(np.minimum(*toes), 0.4), _REST_SPEED, 2 * _REST_SPEED)
    return np.maximum(noise, _REST_SHARE * length(velocity(human.joint("pelvis"))))


def find_rests(human: HumanMotion, joints: tuple[str, ...], limit: Floats) -> list[Rest]:
    """Return, in order of time, the stays of some joints under a (T,) speed limit."""
    rests = []
    for joint in joints:
        path = human.joint(joint)
        speed = length(velocity(path))
        spans = _join_twitches(runs(speed < limit, SHORTEST_REST, 1), path)
        rests += [_rest(human[frames], joint, frames, speed[frames]) for frames in spans]
    return sorted(rests, key=lambda rest: rest.frames.start)


def around(rests: list[Rest], frames: slice, seconds: float) -> list[Rest]:
    """Return those of some rests, in order of time, that start within `seconds` of `frames`."""
    first, last = (
        bisect_left(rests, frame, key=lambda rest: rest.frames.start)
        for frame in (frames.start - seconds * FPS, frames.stop + seconds * FPS)
    )
    return rests[first:last]


def _rest(body: HumanMotion, joint: str, frames: slice, speed: Floats) -> Rest:
    stay, quarter = body.joint(joint), len(body) // 4
    weights = 1 / (speed + 0.05) ** 2  # the stillest frames say where it was
    position = weights @ stay / weights.sum()
    wander = length(stay - position).mean()
    pelvis = body.joint("pelvis") - stay
    travel = length(pelvis - pelvis[0]).max()
    creep = (stay[-1 - quarter, 2] - stay[quarter, 2]) * FPS / (len(stay) - 1 - 2 * quarter)
    on_tiptoe = False
    if joint in TOES:
        position[2] = min(position[2], np.sort(stay[:, 2])[quarter] + 0.005)  # it may be curled up
        foot = body.joint(joint[:2] + "ankle") - stay
        on_tiptoe = bool((foot[:, 2] > 0.85 * length(foot)).all())
    return Rest(joint, frames, position, float(wander), float(travel), float(creep), on_tiptoe)


def _join_twitches(spans: list[slice], path: Floats) -> list[slice]:
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        if span.start - last.stop < 6 and length(path[span.start] - path[last.stop - 1]) < 0.04:
            joined[-1] = slice(last.start, span.stop)
        else:
            joined.append(span)
    return joined
