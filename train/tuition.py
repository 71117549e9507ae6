"""The task, with the trackers at each robot's side (DAgger)."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from mocap2e1.learning.ppo import Advice, Outcome
from mocap2e1.train.references import References
from mocap2e1.train.task import Parkour
from mocap2e1.train.teachers import Teachers


class Tuition:
    """Asks the trackers at every step what each robot on a reference should have done.

    A robot whose actions come a step late should have done what they advise a step later.
    """

    def __init__(self, task: Parkour, references: References, trackers: Mapping[str, Path]) -> None:
        self._task = task
        self._teachers = Teachers(task.sim.robot, references, trackers, task.sim.size)
        self._steps: list[Advice] = []
        self.present = self._ask()

    def observe(self) -> Tensor:
        return self._task.observe()

    def step(self, action: Tensor) -> Outcome:
        late, before = self._task.walkers.late.clone(), self.present
        outcome = self._task.step(action)
        goes_on = ~(outcome.failed | outcome.cut)
        self._teachers.action *= (goes_on * before.weight)[:, None]
        self.present = after = self._ask()
        weight = before.weight.lerp(after.weight * goes_on, late[:, 0])
        self._steps.append(Advice(before.action.lerp(after.action, late), weight))
        return outcome

    def take_advice(self, weight: float) -> Advice:
        """Return what was advised since the last call."""
        actions, weights = map(torch.stack, zip(*self._steps, strict=True))
        self._steps = []
        return Advice(actions, weight * weights)

    def _ask(self) -> Advice:
        task, guide = self._task, self._task.episodes.guide
        frames = guide.frame.relu()
        targets = self._teachers.advise(task.sim.state, task.body, frames, guide.offset())
        return Advice(task.walkers.action_for(targets), guide.following.float())
