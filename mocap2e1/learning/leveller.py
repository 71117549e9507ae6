"""Scale each advantage by how large advantages usually are in its state.

Without this, the few moments before a fall drown the small signals of everything else, for the
actor and the critic alike.
"""

import torch
from torch import Tensor, nn

from mocap2e1.learning.optimiser import Optimiser

_UNITS, _RATE, _BATCHES = 48, 2e-3, 3
_WIDEST = 1.6  # the logarithm of the largest factor, up or down


class Leveller:
    """It learns within a hundred updates, so no checkpoint keeps it."""

    def __init__(self, inputs: int, strength: float) -> None:
        self._strength = strength
        self._log_size = nn.Sequential(nn.Linear(inputs, _UNITS), nn.ReLU(), nn.Linear(_UNITS, 1))
        self._optimiser = Optimiser(self._log_size.parameters(), _RATE)

    def scales(self, inputs: Tensor, advantage: Tensor) -> Tensor:
        """Return (N,) factors, from what was known before these advantages, and learn from them."""
        with torch.no_grad():
            expected = self._log_size(inputs)[:, 0].clamp(-_WIDEST, _WIDEST)
        size = advantage.abs() / (advantage.abs().mean() + 1e-9)
        for batch in torch.randperm(len(inputs)).chunk(_BATCHES):
            guess = self._log_size(inputs[batch])[:, 0].clamp(-4, 4)
            self._optimiser.descend((guess + size[batch] * (-guess).exp()).mean())
        return (-self._strength * expected).exp()
