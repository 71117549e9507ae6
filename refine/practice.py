"""The tracker's training task: practise most, and get most help, where tracking fails."""

import torch
from torch import Tensor

from mocap2e1.learning.ppo import Outcome
from mocap2e1.refine.follow import Followers
from mocap2e1.refine.reference import Reference
from mocap2e1.robot import Robot
from mocap2e1.sim.device import practice_engine
from mocap2e1.sim.engine import Variation
from mocap2e1.units import FPS

_EPISODE = (FPS, 3 * FPS)  # frames; short, so that little time goes to what is easy
_RUN_UP = 60  # frames before a failure from which it is practised
VALUE_SCALE = 0.1  # keeps returns near 1


class Practice:
    """Episodes that start anywhere on the reference, on randomised robots."""

    def __init__(self, robot: Robot, reference: Reference, size: int) -> None:
        self.robots = Followers(practice_engine()(robot, reference.terrain, size), reference)
        self.robots.sim.randomise(torch.arange(size), Variation())
        self.most_help = torch.zeros(int(reference.motion_id[-1]) + 1)  # for each motion
        self._reference = reference
        self._visits, self._failures = torch.zeros(2, len(reference))
        self._stop = torch.zeros(size, dtype=torch.long)
        self.review()
        self._restart(torch.arange(size))

    def observe(self) -> Tensor:
        return self.robots.observe()

    def step(self, action: Tensor) -> Outcome:
        self.robots.sim.jostle()
        reward, failed = self.robots.step(action)
        frames = self.robots.frames
        self._visits.index_add_(0, frames, torch.ones(len(frames)))
        self._failures.index_add_(0, frames, failed.float())
        cut = (frames >= self._stop) & ~failed
        if len(ended := (failed | cut).nonzero()[:, 0]):
            self._restart(ended)
        return Outcome(VALUE_SCALE * reward, failed, cut)

    def review(self) -> float:
        """Re-weigh the starts by recent failures. Return the failures per second of motion."""
        frames = torch.arange(len(self._reference))
        hazard = (self._failures / (self._visits + 1)).cumsum(0)
        horizon = torch.minimum(frames + _RUN_UP, self._reference.last)
        self.risk = 1 - (hazard - hazard[horizon]).exp()  # of failing soon after each frame
        weight = self.risk + self.risk.mean() * 0.5 + 0.02
        weight[self._reference.first.unique()] *= 10  # a rollout has to begin there
        self._start_odds = (weight * (frames < self._reference.last)).cumsum(0)
        rate = FPS * self._failures.sum() / (self._visits.sum() + 1)
        memory = 1 - min(0.1, 100 / len(frames))
        self._visits *= memory
        self._failures *= memory
        return rate.item()

    def _restart(self, ids: Tensor) -> None:
        draws = torch.rand(len(ids)) * self._start_odds[-1]
        frames = torch.searchsorted(self._start_odds, draws)
        self.robots.start(ids, frames, noise=torch.rand(len(ids)) * 1.5)
        need = (torch.rand(len(ids)) * 2 * self.risk[frames]).clamp(max=1)
        self.robots.help[ids] = need * self.most_help[self._reference.motion_id[frames]]
        length = torch.randint(*_EPISODE, (len(ids),))
        self._stop[ids] = torch.minimum(frames + length, self._reference.last[frames])
