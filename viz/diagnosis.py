"""What is wrong with a motion, frame by frame, and the moments worth a look."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.kinematics import velocities
from mocap2e1.robot.names import FEET, link_ids, plain_name
from mocap2e1.terrain import Terrain
from mocap2e1.units import FPS, Bools, Floats, Ints

NEAR_LIMIT = 0.9
"""The share of a torque or speed limit from which a link turns amber."""

_NEAR_STOP = 0.02  # rad
_SATURATED = 0.99
_TOUCH = 0.01  # m
_DEEP, _SELF_DEEP, _SIMULATED_DEEP = 0.005, 0.01, 0.02  # m; simulated contacts are soft
_BRIEF = 3  # frames; skating and saturation that last less are no moment
_PAUSE = FPS // 4  # frames; a shorter break does not end a moment
_JOINT_LINKS = link_ids(*(name.removesuffix("_joint") + "_link" for name in JOINT_NAMES))
_FEET = link_ids(*FEET)


@dataclass(frozen=True)
class Moment:
    """A stretch of frames in which something is amiss."""

    first: int
    last: int
    peak: int  # the frame to show
    kind: str
    text: str
    fault: bool  # else it is only a warning
    joint: int | None = None  # the one to plot


@dataclass(frozen=True, eq=False)
class Diagnosis:
    robot: Robot
    motion: Motion
    gap: Floats  # (T, 25) from each link to the terrain, negative inside it
    overlap: Floats  # (T, 25) of each link with the others
    skating: Bools  # (T, 2)

    @classmethod
    def of(cls, robot: Robot, terrain: Terrain, motion: Motion) -> "Diagnosis":
        from mocap2e1.measures.kinematic import frame_measures  # brings MuJoCo

        found = frame_measures(robot, terrain, motion.qpos)
        return cls(robot, motion, found.terrain_distance, found.self_penetration, found.skating)

    @cached_property
    def touching(self) -> Bools:
        """(T, 25) whether each link is on the terrain."""
        if isinstance(self.motion, Rollout):
            return np.asarray(self.motion.contact_force.any(axis=2))
        return self.gap < _TOUCH

    @cached_property
    def levels(self) -> Ints:
        """(T, 25) for each link: 2 if it penetrates or is past a limit, 1 if near one, else 0."""
        levels = np.zeros(self.gap.shape, np.int8)
        use = np.maximum(self._speed_use, self._torque_use)
        levels[:, _JOINT_LINKS] = np.where(self._too_fast, 2, (use >= NEAR_LIMIT) | self._at_stop)
        levels[:, _FEET] = np.maximum(levels[:, _FEET], self.skating)
        levels[self._sunk | self._crossed] = 2
        return levels

    @cached_property
    def moments(self) -> list[Moment]:
        found = []
        for kind, flags, depth in (
            ("penetration", self._sunk, -self.gap),
            ("self-penetration", self._crossed, self.overlap),
        ):
            for first, last, peak, link in _stretches(flags, depth):
                text = f"{_limb(link)}, {1000 * depth[peak, link]:.0f} mm deep"
                found.append(Moment(first, last, peak, kind, text, fault=True))
        for first, last, peak, joint in _stretches(self._too_fast, self._speed_use):
            text = f"{_joint(joint)}, {self._speed_use[peak, joint]:.0%} of its limit"
            found.append(Moment(first, last, peak, "overspeed", text, fault=True, joint=joint))
        saturated = _lasting(self._torque_use >= _SATURATED)
        for first, last, peak, joint in _stretches(saturated, self._torque_use):
            text = f"{_joint(joint)} at {self.robot.effort[joint]:g} Nm"
            found.append(Moment(first, last, peak, "saturation", text, fault=False, joint=joint))
        sliding = _lasting(self.skating)
        for first, last, peak, foot in _stretches(sliding, sliding.astype(float)):
            found.append(Moment(first, last, peak, "skating", _limb(_FEET[foot]), fault=False))
        return sorted(found, key=lambda moment: moment.first)

    @cached_property
    def _speed_use(self) -> Floats:
        return np.abs(joint_speeds(self.motion)) / self.robot.velocity

    @cached_property
    def _torque_use(self) -> Floats:
        if isinstance(self.motion, Rollout):
            return np.abs(self.motion.torque) / self.robot.effort
        return np.zeros_like(self._speed_use)

    @property
    def _too_fast(self) -> Bools:
        """A landing may throw a joint past its speed limit; its motor may not."""
        fast = self._speed_use > 1.001
        if isinstance(self.motion, Rollout):
            return fast & (self.motion.torque * joint_speeds(self.motion) > 0)
        return fast

    @property
    def _at_stop(self) -> Bools:
        """A stop that the default pose rests on, as a straight elbow does, is left out."""
        stops = self.robot.ranges
        counted = np.abs(stops - self.robot.default_angles[:, None]) > _NEAR_STOP
        room = (self.motion.qpos[:, 7:, None] - stops) * (1, -1)
        return np.asarray(((room < _NEAR_STOP) & counted).any(axis=2))

    @property
    def _sunk(self) -> Bools:
        return -self.gap > (_SIMULATED_DEEP if isinstance(self.motion, Rollout) else _DEEP)

    @property
    def _crossed(self) -> Bools:
        return self.overlap > (_SIMULATED_DEEP if isinstance(self.motion, Rollout) else _SELF_DEEP)


def joint_speeds(motion: Motion) -> Floats:
    """Return (T, 23) speeds: a simulation's own, or else differences of the angles."""
    return (motion.qvel if isinstance(motion, Rollout) else velocities(motion.qpos))[:, 6:]


def runs(flags: Bools, pause: int = 0) -> Ints:
    """Return the (N, 2) first and last frames of runs of flags, joined over short pauses."""
    frames = np.flatnonzero(flags)
    if not len(frames):
        return np.empty((0, 2), int)
    breaks = np.flatnonzero(np.diff(frames) > pause + 1)
    return np.column_stack([frames[np.append(0, breaks + 1)], frames[np.append(breaks, -1)]])


def _stretches(flags: Bools, badness: Floats) -> Iterator[tuple[int, int, int, int]]:
    """Yield the first, last and worst frame of each run of (T, N) flags, and its worst column."""
    for first, last in runs(np.asarray(flags.any(axis=1)), _PAUSE).tolist():
        within = np.where(flags[first : last + 1], badness[first : last + 1], -np.inf)
        frame, column = divmod(int(np.argmax(within)), within.shape[1])
        yield first, last, first + frame, column


def _lasting(flags: Bools) -> Bools:
    kept = np.zeros_like(flags)
    for column in range(flags.shape[1]):
        for first, last in runs(flags[:, column]):
            kept[first : last + 1, column] = last - first + 1 >= _BRIEF
    return kept


def _limb(link: int) -> str:
    name = plain_name(LINK_NAMES[link])
    for joint, limb in _LIMB_WORDS.items():
        name = name.replace(joint, limb)
    return name


def _joint(joint: int) -> str:
    return plain_name(JOINT_NAMES[joint])


_LIMB_WORDS = {
    "base": "pelvis",
    "waist roll": "torso",
    "hip pitch": "thigh",
    "ankle roll": "foot",
    "shoulder roll": "upper arm",
    "shoulder yaw": "elbow",
    "elbow pitch": "forearm",
    "elbow yaw": "hand",
}
