"""The actor and the critic."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from mocap2e1.learning import team
from mocap2e1.learning.symmetry import GatedExperts, Parities, SymmetricMlp
from mocap2e1.mirror import JOINTS, Reflection


class Normaliser(nn.Module):
    """Splits raw rows into even and odd components, and scales each by its running statistics."""

    mean: Tensor
    deviation: Tensor
    count: Tensor

    _MEMORY = 5e6  # samples; older ones fade, so a run that is continued still adapts
    _FLOOR = 0.05  # keeps a feature that has been constant so far from exploding later

    def __init__(self, reflection: Reflection) -> None:
        super().__init__()
        self.parities = Parities(reflection)
        self.register_buffer("mean", torch.zeros(len(reflection)))
        self.register_buffer("deviation", torch.ones(len(reflection)))
        self.register_buffer("count", torch.zeros(()))

    def forward(self, raw: Tensor) -> Tensor:
        return ((self.parities(raw) - self.mean) / (self.deviation + self._FLOOR)).clamp_(-8, 8)

    def update(self, raw: Tensor) -> None:
        """Take in (N, width) raw rows, and with them their mirror images."""
        share, rows = len(raw) / (float(self.count) + len(raw)), self.parities(raw)
        mean = team.average(rows.mean(0))
        mean[self.parities.even :] = 0
        shift, variance = mean - self.mean, team.average((rows - mean).square_().mean(0))
        variance = self.deviation.square().lerp(variance, share) + share * (1 - share) * shift**2
        self.deviation.copy_(variance.sqrt())
        self.mean += share * shift
        self.count.add_(len(raw)).clamp_(max=self._MEMORY)


class ActorCritic(nn.Module):
    """A Gaussian policy over the joints, and its value function. Both are mirror-symmetric.

    An observation is one row: what is `sensed`, then what is `privileged`, which only the critic
    sees.
    """

    to_joints: Tensor

    def __init__(
        self,
        sensed: Reflection,
        privileged: Reflection | None = None,
        *,
        hidden: Sequence[int],
        noise: float,
        critic_hidden: Sequence[int] = (),
        experts: int = 1,
    ) -> None:
        super().__init__()
        self.normaliser = Normaliser(sensed + privileged if privileged else sensed)
        own, every, joints = Parities(sensed), self.normaliser.parities, Parities(JOINTS)
        self._sensed = slice(own.even), slice(every.even, every.even + own.odd)
        self._everything = slice(every.even), slice(every.even, None)
        network = partial(GatedExperts, count=experts) if experts > 1 else SymmetricMlp
        self.actor = network((own.even, own.odd), hidden, (joints.even, joints.odd))
        self.critic = network((every.even, every.odd), critic_hidden or hidden, (1, 0))
        self.log_std = nn.Parameter(torch.full((len(JOINTS),), noise).log())
        self.register_buffer("to_joints", joints(torch.eye(len(JOINTS))).T, persistent=False)

    def mean(self, normalised: Tensor) -> Tensor:
        return self.actor(*(normalised[:, part] for part in self._sensed)) @ self.to_joints

    def value(self, normalised: Tensor) -> Tensor:
        return self.critic(*(normalised[:, part] for part in self._everything)).squeeze(-1)

    @torch.no_grad()
    def act(self, observation: Tensor) -> Tensor:
        """Return the mean action for raw observations."""
        return self.mean(self.normaliser(observation))
