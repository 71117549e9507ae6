"""The policy's training task: go as commanded, over whatever is in the way."""

from collections import Counter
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
from mocap2e1.sim.physics import Simulation, Variation
from mocap2e1.sim.state import as_tensor
from mocap2e1.sim.strain import Strain, trunk_touches
from mocap2e1.train import rewards, truth
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.episodes import Episodes
from mocap2e1.train.features import height_scan, style_features
from mocap2e1.train.guide import is_astray
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.perception import COMMAND, Glimpse, Perception
from mocap2e1.train.references import References
from mocap2e1.train.support import Support
from mocap2e1.train.walkers import Walkers, steer

_SMOOTHING = 0.15  # of the velocity that is judged, so that a gait's own sway costs little
_PATIENCE = 70  # steps that a robot may fall behind by
_NEAR = 1.2  # m from an edge, within which its class picks the discriminator's head
_WATCHED = torch.tensor([0, 1, 4, 5, 12])  # toes, hands, centre of mass


def privileged(config: TrainConfig) -> Reflection:
    """Return what a mirror does to the critic's own part of `Parkour.observe`."""
    errors = (PAIR * 2 + SCALAR) @ VECTOR + VECTOR + SPIN
    return truth.REFLECTION + errors + COMMAND + SCALAR * (8 + len(config.classes))


class Lesson(NamedTuple):
    """What one step holds for the discriminator and the estimator."""

    window: Tensor  # up to the step's end, before any restart
    head: Tensor
    following: Tensor
    restarted: Tensor
    truth: Tensor
    glimpse: Glimpse


class Parkour:
    """Robots on the lanes. `alpha` weighs the support reward, and `beta` the references' hold."""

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
        self.sim = Simulation(robot, lanes.terrain, size)
        self.sim.randomise(torch.arange(size), Variation())
        self.walkers = Walkers(self.sim, perception)
        self._reader, self._strain = BodyReader(robot, lanes.terrain), Strain(robot)
        self._effort = as_tensor(robot.effort)
        self._mean_velocity, self._lag = torch.zeros(size, 3), torch.zeros(size)
        self._pace = torch.ones(size)
        self._window = references.windows(torch.zeros(size, dtype=torch.long))
        memory = [self._mean_velocity, self._lag, self._pace, self._window]
        self.episodes = Episodes(self.walkers, references, lanes, config, memory)
        self._always_fine = torch.arange(size) >= config.coarse_share * size
        self._open_head = int(((references.frame_counts > 0) * (1 + references.is_flat)).argmax())
        self.lessons: list[Lesson] = []
        self.causes: Counter[str] = Counter()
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
        sim, guide = self.sim, self.episodes.guide
        change, following = action - self.walkers.action, guide.following
        sim.set_fine((self._always_fine | following & (guide.edge != Lanes.OPEN)).numpy())
        sim.jostle(~following.numpy())
        broken = self.walkers.step(action)
        state, self.body = sim.state, self._reader.read(sim.state)
        self._mean_velocity.lerp_(rewards.velocity(state), _SMOOTHING)
        self._window.copy_(torch.cat([self._window[:, 1:], self._features()[:, None]], dim=1))
        wanted, head = self._wanted_velocity(), self._head()
        pace, stranded = self.episodes.advance(self.body)

        following, goal = guide.following, guide.goal()
        alike = likeness(state, self.body, self._references.state.rows(guide.frame.relu()), goal)
        onward = 0.3 + 0.7 * (1 - self.beta)
        obedience = rewards.obedience(self._mean_velocity, wanted)
        self._pace.lerp_(torch.where(following, pace, 1.0), _SMOOTHING)
        dawdling = (1 - self._pace / 0.7).relu()
        reward = torch.where(following, self.beta * alike + onward - 1.5 * dawdling, obedience)
        reward -= 7 * self.beta * guide.shortfall(self.body, goal)
        overdrive = torch.from_numpy(sim.overdrive)
        reward -= rewards.roughness(state, change, self._strain) + rewards.overspeed(overdrive)

        if self.alpha:
            reward += self.alpha * self._support.reward(state, self.body, guide.edge)

        idle = self.episodes.onwards & (self._mean_velocity[:, 0] < 0.1) & self._config.guided
        self._lag.add_(torch.where(following, 1 - pace, torch.where(idle, 1, -1))).relu_()
        causes = self._causes_of_failure(goal) | {"breakdown": broken}
        failed = torch.stack([*causes.values()]).any(dim=0)
        fresh = ~self.episodes.retried
        self.causes.update({cause: int((flags & fresh).sum()) for cause, flags in causes.items()})
        self.causes["overspeed"] += int((fresh & (overdrive > OVERSPEED_PEAK)).sum())
        self.causes["steps"] += int(fresh.sum())
        lesson = (self._restarted, self._truth, self.walkers.glimpse)
        self.lessons.append(Lesson(self._window.clone(), head, following, *lesson))
        self._renew(failed, cut := stranded & ~failed)
        return Outcome(reward, failed, cut)

    @cached_property
    def _support(self) -> Support:
        support = self._config.support
        return Support(self.lanes, self.sim.size, bool(support and support.candidates))

    def tracking_error(self) -> float:
        error = (self._mean_velocity - self._wanted_velocity())[:, :2].norm(dim=-1)
        return error[~self.episodes.guide.following].mean().nan_to_num().item()

    def _causes_of_failure(self, goal: Body) -> dict[str, Tensor]:
        state, guide, lanes = self.sim.state, self.episodes.guide, self.lanes
        (x, y, _), edge = state.base_pos.T, guide.edge
        climbing = guide.following if self._config.guided else self._near_edge()[1]
        return {
            "trunk": trunk_touches(state),
            "fell": ~climbing & rewards.is_down(state, lanes.before[edge]),
            "astray": guide.following & is_astray(self.body, goal),
            "around": lanes.misses(edge, y) & (x > lanes.x[edge] - 0.3),
            "stalled": self._lag > _PATIENCE,
        }

    def _wanted_velocity(self) -> Tensor:
        """Return the command or, just before a move, a slow and square approach to its place."""
        command, state, lanes = self.episodes.commands.value, self.sim.state, self.lanes
        (x, y, _), edge = state.base_pos.T, self.episodes.guide.edge
        gap = lanes.launch_x[edge] - x
        approach = torch.stack(
            [
                torch.minimum(command[:, 0], 0.15 + 1.5 * gap),
                (1.5 * (lanes.safe_y(edge, y) - y)).clamp(-0.3, 0.3),
                (2 * steer(state, 0 * x)).clamp(-0.8, 0.8),
            ],
            dim=1,
        )
        close = (gap < 0.9) & self.episodes.onwards & self._config.guided
        return torch.where(close[:, None], approach, command)

    def _near_edge(self) -> tuple[Tensor, Tensor]:
        """Return the nearer of the edges ahead and behind, and whether it is near."""
        edges = self.episodes.guide.edge[:, None] - torch.arange(2)
        distance, which = (self.lanes.x[edges] - self.sim.state.base_pos[:, :1]).abs().min(dim=1)
        return edges[:, 0] - which, distance < _NEAR

    def _head(self) -> Tensor:
        heads, guide, (edge, near) = self._references.head, self.episodes.guide, self._near_edge()
        own = torch.where(guide.following, heads[guide.frame], self._open_head)
        return torch.where(near, heads[self.lanes.launch[edge]], own)

    def _features(self) -> Tensor:
        scan = height_scan(self.sim.terrain, self.sim.state, self._config.style.scan_stride)
        return style_features(self.sim.state, scan, self._effort)

    def _renew(self, failed: Tensor, cut: Tensor) -> None:
        fresh, state = self.episodes.renew(failed, cut), self.sim.state
        self._restarted = failed | cut
        if len(ids := self._restarted.nonzero()[:, 0]):
            rows = state.rows(ids)
            for field, values in zip(self.body, self._reader.read(rows), strict=True):
                field[ids] = values
            if self.alpha:
                self._support.forget(ids)
        if len(fresh):
            rows = state.rows(fresh)
            scan = height_scan(self.sim.terrain, rows, self._config.style.scan_stride)
            self._window[fresh] = style_features(rows, scan, self._effort)[:, None]
            self._mean_velocity[fresh], self._lag[fresh] = rewards.velocity(rows), 0
            self._pace[fresh] = 1
        self._truth = truth.truth(state, self.lanes, self.episodes.guide.edge, self.walkers.late)
        sensed = self.walkers.observe(self.episodes.commands.value)
        self._observation = torch.cat([sensed, self._truth, self._guidance()], dim=1)

    def _guidance(self) -> Tensor:
        """Return what the reward depends on, for the critic."""
        state, guide, lanes = self.sim.state, self.episodes.guide, self.lanes
        goal, edge, following = guide.goal(), guide.edge, guide.following[:, None]
        turn = rotations.turn_between(
            state.base_quat, self._references.state.base_quat[guide.frame]
        )
        vectors = [(goal.pos - self.body.pos)[:, _WATCHED], (goal.vel - self.body.vel)[:, -1:]]
        errors = rotations.in_heading_axes(state.base_quat, torch.cat([*vectors, turn[:, None]], 1))
        since = (guide.frame - lanes.liftoff[edge])[:, None] / torch.tensor([10, 40, 150])
        gap = (lanes.launch_x[edge] - state.base_pos[:, 0]).clamp(0, 2)
        return torch.cat(
            [
                errors.flatten(1) * following,
                (self._mean_velocity - self._wanted_velocity()) * ~following,
                since.clamp(-1, 1) * following,
                following,
                torch.stack([self._lag / _PATIENCE, gap, lanes.rise[edge], self._pace], 1),
                torch.nn.functional.one_hot(self._head(), len(self._config.classes)),
            ],
            dim=1,
        )
