"""The parts that every network here is made of."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

_NATIVE_BF16 = any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16"))


class Normaliser(nn.Module):
    """Scales features by their running mean and deviation."""

    mean: Tensor
    deviation: Tensor
    count: Tensor

    _MEMORY = 5e6  # samples; older ones fade, so a run that is continued still adapts
    _FLOOR = 0.05  # keeps a feature that has been constant so far from exploding later

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.register_buffer("count", torch.zeros(()))

    def forward(self, raw: Tensor) -> Tensor:
        return ((raw - self.mean) / (self.deviation + self._FLOOR)).clamp_(-8, 8)

    def update(self, raw: Tensor) -> None:
        """Take in (N, width) raw features."""
        share = len(raw) / (float(self.count) + len(raw))
        mean = raw.mean(0)
        shift, variance = mean - self.mean, (raw - mean).square_().mean(0)
        variance = self.deviation.square().lerp(variance, share) + share * (1 - share) * shift**2
        self.deviation.copy_(variance.sqrt())
        self.mean += share * shift
        self.count.add_(len(raw)).clamp_(max=self._MEMORY)


class Mlp(nn.Module):
    """Hidden layers in bfloat16 where the processor has it, and a float32 output layer."""

    def __init__(self, inputs: int, hidden: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise((inputs, *hidden)))
        self.output = nn.Linear(hidden[-1], outputs)
        for name, parameter in self.hidden.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.orthogonal_)(parameter)
        nn.init.orthogonal_(self.output.weight, 0.01)
        nn.init.zeros_(self.output.bias)

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=_NATIVE_BF16):
            for layer in self.hidden:
                x = nn.functional.silu(layer(x))
        return self.output.forward(x.float())


class ActorCritic(nn.Module):
    """A Gaussian policy and its value function.

    An observation is one row. The actor sees its first `actor_width` values alone, so whatever
    follows is privileged.
    """

    def __init__(
        self, *, actor_width: int, width: int, actions: int, hidden: Sequence[int], noise: float
    ) -> None:
        super().__init__()
        self.actor_width = actor_width
        self.normaliser = Normaliser(width)
        self.actor = Mlp(actor_width, hidden, actions)
        self.critic = Mlp(width, hidden, 1)
        self.log_std = nn.Parameter(torch.full((actions,), noise).log())

    def mean(self, normalised: Tensor) -> Tensor:
        return self.actor.forward(normalised[:, : self.actor_width])

    def value(self, normalised: Tensor) -> Tensor:
        return self.critic.forward(normalised).squeeze(-1)

    @torch.no_grad()
    def act(self, observation: Tensor) -> Tensor:
        """Return the mean action for raw observations."""
        return self.mean(self.normaliser(observation))
