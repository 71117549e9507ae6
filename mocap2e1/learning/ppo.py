"""Proximal policy optimisation."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import inf
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from mocap2e1.learning import team
from mocap2e1.learning.config import PpoConfig
from mocap2e1.learning.leveller import Leveller
from mocap2e1.learning.networks import ActorCritic
from mocap2e1.learning.optimiser import Muon, Optimiser

_COPYING_SPLIT = 2  # a teacher's labels are clean, so smaller batches serve


class Outcome(NamedTuple):
    """What one step did to each of N robots."""

    reward: Tensor
    failed: Tensor
    cut: Tensor  # the episode ended through no fault of the robot's


class Task(Protocol):
    """N episodes that run side by side and restart by themselves."""

    def observe(self) -> Tensor: ...

    def step(self, action: Tensor) -> Outcome: ...


class Experience(NamedTuple):
    """One horizon, each field (horizon, N, ...). Observations have one more step, and are raw."""

    observation: Tensor
    action: Tensor
    mean: Tensor
    reward: Tensor
    failed: Tensor
    cut: Tensor


class Advice(NamedTuple):
    """A teacher's (horizon, N, 23) actions, and how much each of them counts beside the reward."""

    action: Tensor
    weight: Tensor


class Ppo:
    """Call `collect` and `update` in turn, inside `learning_threads`."""

    def __init__(self, model: ActorCritic, config: PpoConfig) -> None:
        self.model, self.config = model, config
        kind = Muon if config.muon else Optimiser
        self.actor_optimiser = kind(
            [*model.actor.parameters(), model.log_std], config.learning_rate
        )
        self.critic_optimiser = kind(model.critic.parameters(), config.critic_rate)
        self.copying_optimiser = Muon(model.actor.parameters(), config.learning_rate)
        self._leveller = Leveller(len(model.normaliser.mean), config.levelling)
        self.steps = 0

    @torch.no_grad()
    def collect(self, task: Task) -> Experience:
        observations, steps, std = [task.observe()], [], self.model.log_std.exp()
        if not self.model.normaliser.count:
            self.model.normaliser.update(observations[0])
        for _ in range(self.config.horizon):
            mean = self.model.act(observations[-1])
            action = mean + std * torch.randn_like(mean)
            steps.append((action, mean, *task.step(action)))
            observations.append(task.observe())
        self.steps += self.config.horizon * len(action) * team.size()
        return Experience(torch.stack(observations), *map(torch.stack, zip(*steps, strict=True)))

    def update(
        self, experience: Experience, advice: Advice | None = None, only_copy: bool = False
    ) -> dict[str, float]:
        """Improve the actor and the critic, each on its own core if this process works alone.

        With `only_copy`, the actor follows the advice and ignores the reward.
        """
        with torch.no_grad():
            inputs = self.model.normaliser(experience.observation.flatten(0, 1))
            values = self.model.value(inputs).view(experience.observation.shape[:2])
            advantage = advantages(experience, values, self.config.discount, self.config.gae)
        advantage, scales = advantage.flatten(), torch.ones(advantage.numel())
        inputs, returns = inputs[: len(advantage)], advantage + values[:-1].flatten()
        if self.config.levelling:
            scales = self._leveller.scales(inputs, advantage)
        orders = [torch.randperm(len(inputs)) for _ in range(self.config.epochs)]
        batches = [batch for order in orders for batch in order.chunk(self.config.minibatches)]
        with ThreadPoolExecutor(initializer=torch.set_num_threads, initargs=(1,)) as pool:
            value_loss = pool.submit(self._fit_critic, inputs, returns, scales, batches)
            if team.size() > 1:
                value_loss.result()  # the members must exchange gradients in one order
            advice = advice and Advice._make(field.flatten(0, 1) for field in advice)
            if advice and only_copy:
                figures = {"copy_error": self._copy(inputs, advice, batches)}
            else:
                kl = self._fit_actor(inputs, experience, scales * advantage, advice, batches)
                figures = {"kl": kl}
        if self.steps < (self.config.normalised_by or inf):
            self.model.normaliser.update(experience.observation[::3].flatten(0, 1))
        return {
            "reward": experience.reward.mean().item(),
            "value_loss": value_loss.result(),
            **figures,
            "learning_rate": self.actor_optimiser.rate,
            "noise": self.model.log_std.exp().mean().item(),
        }

    def state_dict(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "actor_optimiser": self.actor_optimiser.state_dict(),
            "critic_optimiser": self.critic_optimiser.state_dict(),
            "steps": self.steps,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.actor_optimiser.load_state_dict(state["actor_optimiser"])
        self.critic_optimiser.load_state_dict(state["critic_optimiser"])
        self.steps = state["steps"]

    @property
    def _unsettled(self) -> float:
        return 1 / (1 + self.config.settling * self.steps / 1e6)

    def _fit_critic(
        self, inputs: Tensor, returns: Tensor, scales: Tensor, batches: list[Tensor]
    ) -> float:
        self.critic_optimiser.rate = self.config.critic_rate * self._unsettled**0.5
        for batch in batches:
            error = self.model.value(inputs.index_select(0, batch)) - returns[batch]
            self.critic_optimiser.descend(loss := (scales[batch] * error).square().mean())
        return loss.item()

    def _copy(self, inputs: Tensor, advice: Advice, batches: list[Tensor]) -> float:
        for batch in (part for whole in batches for part in whole.chunk(_COPYING_SPLIT)):
            mean = self.model.mean(inputs.index_select(0, batch))
            self.copying_optimiser.descend(_disobedience(mean, advice, batch))
        return (mean - advice.action[batch]).abs().mean().item()

    def _fit_actor(
        self,
        inputs: Tensor,
        experience: Experience,
        advantage: Tensor,
        advice: Advice | None,
        batches: list[Tensor],
    ) -> float:
        config, log_std = self.config, self.model.log_std
        action, old_mean = experience.action.flatten(0, 1), experience.mean.flatten(0, 1)
        old_log_prob = _log_prob(action, old_mean, log_std.detach())
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        for batch in batches:
            mean = self.model.mean(inputs.index_select(0, batch))
            ratio = (
                (_log_prob(action[batch], mean, log_std) - old_log_prob[batch]).clamp(max=5).exp()
            )
            clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
            gain = torch.minimum(ratio * advantage[batch], clipped * advantage[batch]).mean()
            excess = config.restraint * mean.square().sum(-1).mean()
            if advice:
                excess = excess + _disobedience(mean, advice, batch)
            self.actor_optimiser.descend(excess - gain - config.entropy * log_std.sum())
        moved = ((mean - old_mean[batch]) / log_std.exp()).detach()
        kl = team.average(0.5 * moved.square().sum(-1).mean()).item()
        target = config.target_kl * self._unsettled
        correction = min(max((target / max(kl, 1e-9)) ** 0.25, 0.5), 1.2)
        self.actor_optimiser.rate = min(max(self.actor_optimiser.rate * correction, 3e-6), 1e-2)
        return kl


def advantages(experience: Experience, values: Tensor, discount: float, gae: float) -> Tensor:
    """Return generalised advantages, given (horizon + 1, N) values.

    Where an episode was cut, the next observation belongs to another one, so the last value
    stands in for what would have followed.
    """
    following = torch.where(experience.cut, values[:-1], values[1:]) * ~experience.failed
    advantage = experience.reward + discount * following - values[:-1]
    carry = discount * gae * ~(experience.failed | experience.cut)
    for t in reversed(range(len(advantage) - 1)):
        advantage[t] += carry[t] * advantage[t + 1]
    return advantage


@contextmanager
def learning_threads(seed: int) -> Iterator[None]:
    """Seed torch and hold it to one thread, then restore both.

    Its own threads spin while they wait, which starves the physics. Parallel work is done by
    the simulation's threads and by `Ppo.update`.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _disobedience(mean: Tensor, advice: Advice, batch: Tensor) -> Tensor:
    errors = ((mean - advice.action[batch]).square() + 0.1).sqrt().sum(-1)
    return (advice.weight[batch] * errors).mean()


def _log_prob(action: Tensor, mean: Tensor, log_std: Tensor) -> Tensor:
    return -0.5 * ((action - mean) / log_std.exp()).square().sum(-1) - log_std.sum()
