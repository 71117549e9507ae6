"""Driving a trained policy live."""

from collections import deque
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from mocap2e1 import train
from mocap2e1.motion import Motion
from mocap2e1.units import DT, FPS
from mocap2e1.viz.take import Take

SLIDERS = {"forward": (-0.7, 1.2, "m/s"), "sideways": (-0.3, 0.3, "m/s"), "turn": (-1, 1, "rad/s")}
"""The parts of a command, in order, each with its lowest and highest value and its unit."""

_ACTOR = "policy"
_KEPT, _RECENT = 600 * FPS, FPS  # frames
_MOST_BEHIND = 0.1  # s; a machine that cannot keep up runs in slow motion


@dataclass
class Controls:
    """What the user has chosen, whether or not the robot is running."""

    runs: list[Path]
    run: int = 0
    course: str = "flat"
    command: dict[str, float] = field(default_factory=lambda: dict.fromkeys(SLIDERS, 0.0))

    @property
    def courses(self) -> list[str]:
        from mocap2e1.train.courses import COURSES

        return list(COURSES)

    def choose(self, name: str, value: str) -> None:
        """Apply a choice from the page."""
        if name == "run":
            self.run = int(value)
        elif name == "course":
            self.course = value

    def set_command(self, part: str, value: str) -> None:
        low, high, _ = SLIDERS[part]
        self.command[part] = min(max(float(value), low), high)


class Drive:
    """A policy on a newly drawn course, stepped in real time."""

    def __init__(self, controls: Controls) -> None:
        from mocap2e1.train.courses import COURSES

        self._controls = controls
        self._terrain = COURSES[controls.course].terrain(np.random.default_rng())
        self._driver = train.Driver(controls.runs[controls.run], self._terrain)
        self._poses = deque([self._driver.step(command=(0.0, 0.0, 0.0))], maxlen=_KEPT)
        self._owed = 0.0  # s

    def advance(self, seconds: float) -> None:
        forward, sideways, turn = self._controls.command.values()
        steps, self._owed = divmod(min(self._owed + seconds, _MOST_BEHIND), DT)
        for _ in range(int(steps)):
            self._poses.append(self._driver.step(command=(forward, sideways, turn)))

    def take(self, *, whole: bool = False) -> Take:
        """Return the last second, which is enough to draw trails, or the last ten minutes."""
        poses = list(islice(reversed(self._poses), None if whole else _RECENT))[::-1]
        return Take(self._driver.robot, self._terrain, {_ACTOR: Motion(np.array(poses))})
