"""The policy's training task: go as commanded, over whatever is in the way."""

from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from mocap2e1.learning.ppo import Outcome
from mocap2e1.measures.physical import OVERSPEED_PEAK
from mocap2e1.mirror import PAIR, SCALAR, SPIN, VECTOR, Reflection
from mocap2e1.refine.body import Body, BodyReader
from mocap2e1.refine.reward import likeness
from mocap2e1.robot import Robot
from mocap2e1.sim import rotations
from mocap2e1.sim.device import practice_engine
from mocap2e1.sim.engine import Variation
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.sim.strain import Strain, trunk_touches
from mocap2e1.train import rewards, truth
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.episodes import Episodes
from mocap2e1.train.features import height_scan, style_features
from mocap2e1.train.guide import is_astray
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.leap import drop_cost, leap_reward
from mocap2e1.train.pace import Pace, wanted_velocity
from mocap2e1.train.perception import COMMAND, Glimpse, Perception
from mocap2e1.train.references import References
from mocap2e1.train.stepping import substeps
from mocap2e1.train.support import Support
from mocap2e1.train.walkers import Walkers

_NEAR = 1.2  # m from an edge, within which its class picks the discriminator's head
_STRAYING = 50.0  # the reward of as many steps
_WATCHED = torch.tensor([0, 1, 4, 5, 12])  # toes, hands, centre of mass
_TIME_SCALES = torch.tensor([10, 40, 150])  # frames, on which the critic is told a move's phase


def privileged(config: TrainConfig) -> Reflection:
    """Return what a mirror does to the critic's own part of `Parkour.observe`."""
    errors = (PAIR * 2 + SCALAR) @ VECTOR + VECTOR + SPIN
    return truth.REFLECTION + errors + COMMAND + SCALAR * (8 + len(config.classes))


class Lesson(NamedTuple):
    """What one step holds for the discriminator, the estimator and the trim."""

    window: Tensor  # up to the step's end, before any restart
    head: Tensor
    restarted: Tensor  # this and the rest are from before the step
    truth: Tensor
    error: Tensor  # of a free robot's velocity
    glimpse: Glimpse


class Parkour:
    """Robots on the lanes. `alpha` weighs the support reward, and `beta` the references' hold.

    `tally` counts the steps and the causes of failure of episodes that are not retries.
    """

    def __init__(
        self,
        robot: Robot,
        references: References,
        lanes: Lanes,
        perception: Perception,
        config: TrainConfig,
    ) -> None:
        size, self._config = config.robots, config
        self._references, self.lanes = references, lanes
        self.sim = practice_engine()(robot, lanes.terrain, size)
        self.sim.randomise(torch.arange(size), Variation())
        self.walkers, self._pace = Walkers(self.sim, perception), Pace(size)
        self._reader, self._strain = BodyReader(robot, lanes.terrain), Strain(robot)
        self._effort = as_tensor(robot.effort)
        self._window = references.windows(torch.zeros(size, dtype=torch.long))
        memory = [*self._pace.memory, self._window]
        self.episodes = Episodes(self.walkers, references, lanes, config, memory)
        self._guide = self.episodes.guide
        self._open_head = int(((references.frame_counts > 0) * (1 + references.is_flat)).argmax())
        self.lessons: list[Lesson] = []
        self.tally: dict[str, Tensor] = {}
        self.alpha, self.beta = 0.0, 1.0

    def begin(self, taught: bool) -> None:
        """Start every robot anew, for a teacher or for the reward."""
        self.episodes.taught = taught
        nobody = torch.zeros(self.sim.size, dtype=torch.bool)
        self.body = self._reader.read(self.sim.state)
        self._renew(nobody, ~nobody)

    def observe(self) -> Tensor:
        """Return the actor's input, followed by what only the critic may know."""
        return self._observation

    def step(self, action: Tensor) -> Outcome:
        sim, guide, change = self.sim, self._guide, action - self.walkers.action
        sim.set_substeps(substeps(guide, self.lanes, self._config.coarse_share))
        sim.jostle(~guide.following)
        broken = self.walkers.step(action)
        self.body = self._reader.read(sim.state)
        latest = self._features(sim.state)[:, None]
        self._window.copy_(torch.cat([self._window[:, 1:], latest], dim=1))
        error = self._pace.error.clone()
        error[:, 0] *= guide.edge == Lanes.OPEN  # an approach slows by sight, and not by command
        before = (self._restarted, self._truth, error, self.walkers.glimpse)
        self.lessons.append(Lesson(self._window.clone(), self._head(), *before))

        wanted = wanted_velocity(sim.state, self.episodes, self.lanes)
        frames, stranded, strayed = self.episodes.advance(self.body)
        self._pace.update(sim.state, wanted, frames, self.episodes)
        goal = guide.goal()
        reward, failed = self._reward(goal, wanted, change), self._failures(goal, broken)
        self._renew(failed, cut := stranded & ~failed)
        return Outcome(reward - _STRAYING * (strayed & ~failed), failed, cut)

    def tracking_error(self) -> float:
        """Return the free robots' mean distance from the wanted velocity."""
        error = self._pace.error[~self._guide.following, :2]
        return error.norm(dim=-1).mean().nan_to_num().item()

    def _reward(self, goal: Body, wanted: Tensor, change: Tensor) -> Tensor:
        """A move pays about as much as a walk, whatever beta is, so that neither is shunned."""
        state, guide, body = self.sim.state, self._guide, self.body
        alike = likeness(state, body, self._references.state.rows(guide.frame.relu()), goal)
        moving = 1 + self.beta * (alike - 0.7) + leap_reward(guide, self.lanes, body, goal)
        moving -= drop_cost(guide, self.lanes, state, body, goal)
        walking = rewards.obedience(self._pace.error) - rewards.restlessness(state, wanted)
        reward = torch.where(guide.following, moving - 1.5 * self._pace.dawdling, walking)
        reward -= rewards.roughness(state, change, self._strain)
        reward -= rewards.overspeed(self.sim.overdrive)
        if self.alpha:
            reward += self.alpha * self._support.reward(state, body, guide.edge)
        return reward

    def _failures(self, goal: Body, broken: Tensor) -> Tensor:
        state, guide, lanes = self.sim.state, self._guide, self.lanes
        (x, y, _), edge, fresh = state.base_pos.T, guide.edge, ~self.episodes.retried
        climbing = guide.following if self._config.guided else self._near_edge()[1]
        causes = {
            "trunk": trunk_touches(state),
            "fell": ~climbing & rewards.is_down(state, lanes.before[edge]),
            "astray": guide.following & is_astray(self.body, goal),
            "around": lanes.misses(edge, y) & (x > lanes.x[edge] - 0.3),
            "stalled": self._pace.lag > 1,
            "breakdown": broken,
        }
        too_fast = self.sim.overdrive.amax(dim=1) > OVERSPEED_PEAK
        counted = causes | {"overspeed": too_fast, "steps": fresh}
        for name, flags in counted.items():
            self.tally[name] = self.tally.get(name, 0) + (flags & fresh).sum()
        return torch.stack([*causes.values()]).any(dim=0)

    @cached_property
    def _support(self) -> Support:
        support = self._config.support
        return Support(self.lanes, self.sim.size, bool(support and support.candidates))

    def _near_edge(self) -> tuple[Tensor, Tensor]:
        """Return the nearer of the edges ahead and behind, and whether it is near."""
        edges = self._guide.edge[:, None] - torch.arange(2)
        distance, which = (self.lanes.x[edges] - self.sim.state.base_pos[:, :1]).abs().min(dim=1)
        return edges[:, 0] - which, distance < _NEAR

    def _head(self) -> Tensor:
        heads, guide, (edge, near) = self._references.head, self._guide, self._near_edge()
        own = torch.where(guide.following, heads[guide.frame], self._open_head)
        return torch.where(near, heads[self.lanes.launch[edge]], own)

    def _features(self, state: State) -> Tensor:
        scan = height_scan(self.lanes.ground, state, self._config.style.scan_stride)
        return style_features(state, scan, self._effort)

    def _renew(self, failed: Tensor, cut: Tensor) -> None:
        """Restart the episodes that have ended, and take the next observation."""
        fresh, state = self.episodes.renew(failed, cut), self.sim.state
        self._restarted = failed | cut
        if len(ids := self._restarted.nonzero()[:, 0]):
            self.body.put(ids, self._reader.read(state.rows(ids)))
            if self.alpha:
                self._support.forget(ids)
        if len(fresh):
            self._window[fresh] = self._features(state.rows(fresh))[:, None]
            self._pace.restart(fresh)
        self._truth = truth.truth(state, self.lanes, self._guide.edge, self.walkers.late)
        sensed = self.walkers.observe(self.episodes.commands.value)
        self._observation = torch.cat([sensed, self._truth, self._guidance()], dim=1)

    def _guidance(self) -> Tensor:
        """Return what the reward depends on, for the critic."""
        state, guide, lanes, pace = self.sim.state, self._guide, self.lanes, self._pace
        goal, edge, following = guide.goal(), guide.edge, guide.following[:, None]
        facing = self._references.state.base_quat[guide.frame]
        errors = [
            (goal.pos - self.body.pos)[:, _WATCHED],
            (goal.vel - self.body.vel)[:, -1:],
            rotations.turn_between(state.base_quat, facing)[:, None],
        ]
        phase = (guide.since_liftoff[:, None] / _TIME_SCALES).clamp(-1, 1)
        gap = (lanes.launch_x[edge] - state.base_pos[:, 0]).clamp(0, 2)
        return torch.cat(
            [
                rotations.in_heading_axes(state.base_quat, torch.cat(errors, 1)).flatten(1)
                * following,
                pace.error,
                phase * following,
                following,
                torch.stack([pace.lag, gap, lanes.rise[edge], pace.rate], dim=1),
                torch.nn.functional.one_hot(self._head(), len(self._config.classes)),
            ],
            dim=1,
        )
