"""The timeline's contact bars and joint plots, as SVG paths whose x is the frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import LINK_NAMES
from mocap2e1.robot.names import FEET, HANDS, KNEES, link_ids
from mocap2e1.units import FPS, Bools, Floats
from mocap2e1.viz.diagnosis import Diagnosis, joint_speeds, runs
from mocap2e1.viz.take import HUMAN, Take

SPAN = 20 * FPS
"""The most frames that the bars and plots show at a time."""

_ARMS = [(hand, hand.replace("yaw", "pitch")) for hand in HANDS]  # a forearm lies along its hand
_LANES = {
    "left foot": (("l_heel", "l_toe"), FEET[:1]),
    "right foot": (("r_heel", "r_toe"), FEET[1:]),
    "left hand": (("l_hand",), _ARMS[0]),
    "right hand": (("r_hand",), _ARMS[1]),
    "knees": (("l_knee", "r_knee"), KNEES),
    "other": (("seat",), tuple(set(LINK_NAMES) - {*FEET, *KNEES, *_ARMS[0], *_ARMS[1]})),
}
"""Each lane's contact sites of the person, and links of the robot."""


@dataclass(frozen=True)
class Plot:
    """One quantity of one joint. y runs from 0 at the top to 1000."""

    name: str
    unit: str
    limits: tuple[float, float]
    values: dict[str, Floats]  # by actor, over the window
    first: int

    def y(self, values: Floats | float) -> Floats:
        low, high = self.limits
        return np.clip(860 - 720 * (np.asarray(values) - low) / (high - low), 0, 1000)

    def path(self, actor: str) -> str:
        heights = self.y(self.values[actor]).round().astype(int)
        return f"M{self.first} {heights[0]}l" + "".join(
            f" 1 {d}" for d in np.diff(heights).tolist()
        )

    def at(self, actor: str, frame: int) -> float:
        return float(self.values[actor][min(frame - self.first, len(self.values[actor]) - 1)])


def window(frames: int, frame: int) -> range:
    """Return the frames to show, of so many: all, or a span with this one near its start."""
    first = min(max(frame - SPAN // 10, 0) // FPS * FPS, max(frames - SPAN - 1, 0))
    return range(first, min(first + SPAN + 1, frames))


def ticks(take: Take, shown: range) -> list[tuple[float, str]]:
    """Return the frames and labels of about ten round times."""
    step = next(s for s in (0.1, 0.2, 0.5, 1, 2) if len(shown) <= 11 * s * FPS)
    first, last = (take.start + frame / FPS for frame in (shown[0], shown[-1]))
    times = step * np.arange(np.ceil(first / step), last / step - 0.4)  # room for the label
    return [((time - take.start) * FPS, f"{time:g} s") for time in times]


def lanes(
    take: Take, cast: list[str], diagnoses: Mapping[str, Diagnosis], shown: range
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the feet's lanes and others in use, each with a path of bars for each actor."""
    for lane, (sites, links) in _LANES.items():
        touching: dict[str, Bools] = {}
        if take.contacts and HUMAN in cast:
            touching[HUMAN] = np.logical_or.reduce([take.contacts.site(site) for site in sites])
        for actor in (actor for actor in cast if actor in diagnoses):
            touching[actor] = np.logical_or.reduce(diagnoses[actor].touching.T[link_ids(*links)])
        if touching and ("foot" in lane or any(flags.any() for flags in touching.values())):
            yield lane, {actor: _bars(flags, shown) for actor, flags in touching.items()}


def plots(take: Take, cast: list[str], joint: int, shown: range) -> list[Plot]:
    """Return a joint's angle and speed, and its torque if a motion was simulated."""
    parts: dict[str, Motion] = {
        actor: motion[shown.start : shown.stop]
        for actor, motion in take.motions.items()
        if actor in cast and len(motion) > shown.start
    }
    (low, high), robot = take.robot.ranges[joint], take.robot
    angles = {actor: part.qpos[:, 7 + joint] for actor, part in parts.items()}
    speeds = {actor: joint_speeds(part)[:, joint] for actor, part in parts.items()}
    torques = {a: part.torque[:, joint] for a, part in parts.items() if isinstance(part, Rollout)}
    fastest, strongest = robot.velocity[joint], robot.effort[joint]
    every = (
        Plot("angle", "rad", (low, high), angles, shown.start),
        Plot("speed", "rad/s", (-fastest, fastest), speeds, shown.start),
        Plot("torque", "Nm", (-strongest, strongest), torques, shown.start),
    )
    return [plot for plot in every if plot.values]


def _bars(flags: Bools, shown: range) -> str:
    spans = runs(flags[shown.start : shown.stop]) + shown.start
    return "".join(
        f"M{first - 0.5} 0H{last + 0.5}V1H{first - 0.5}z" for first, last in spans.tolist()
    )
