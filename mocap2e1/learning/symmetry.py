"""Networks that treat left and right alike, by construction.

A row splits into an even part, which a mirror keeps, and an odd part, which it negates. A layer
that never mixes the two has half the weights, and each step also teaches it the mirrored step.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from mocap2e1.mirror import Reflection


class Parities(nn.Module):
    """An orthonormal change of basis, to a row's `even` components and then its odd ones."""

    first: Tensor
    second: Tensor
    weights: Tensor

    def __init__(self, reflection: Reflection) -> None:
        super().__init__()
        own, partner, signs = np.arange(len(reflection)), reflection.columns, reflection.signs
        even, odd = (own[(own < partner) | (own == partner) & (signs == s)] for s in (1, -1))
        self.even, self.odd = len(even), len(odd)
        first = np.r_[even, odd]
        scale = np.where(first == partner[first], 0.5, 0.5**0.5)
        weights = np.stack([scale, scale * np.r_[signs[even], -signs[odd]]]).astype("float32")
        for name, array in (("first", first), ("second", partner[first]), ("weights", weights)):
            self.register_buffer(name, torch.from_numpy(array), persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        first, second = (rows.gather(1, i.expand_as(rows)) for i in (self.first, self.second))
        return torch.addcmul(first * self.weights[0], second, self.weights[1])


class SymmetricMlp(nn.Module):
    """Maps even and odd inputs to even outputs, then odd ones. `hidden` counts one side's units."""

    def __init__(
        self, inputs: tuple[int, int], hidden: Sequence[int], outputs: tuple[int, int]
    ) -> None:
        super().__init__()
        self.even, self.odd = (
            nn.ModuleList(
                nn.Linear(a, b, bias=not parity)
                for a, b in pairwise((inputs[parity], *hidden, outputs[parity]))
                if b
            )
            for parity in (0, 1)
        )
        for name, parameter in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(parameter)
            else:
                nn.init.orthogonal_(parameter, 0.01 if f".{len(hidden)}." in name else 0.7)
        self._depth = len(hidden)

    def forward(self, even: Tensor, odd: Tensor) -> Tensor:
        for layer in range(self._depth):
            shared, opposed = self.even[layer](even), self.odd[layer](odd)
            left, right = nn.functional.silu(shared + opposed), nn.functional.silu(shared - opposed)
            even, odd = left + right, left - right
        if len(self.odd) == self._depth:
            return self.even[-1](even)
        return torch.cat([self.even[-1](even), self.odd[-1](odd)], dim=1)


class GatedExperts(nn.Module):
    """`SymmetricMlp`s whose outputs are blended by a gate, which a mirror leaves as it is."""

    _GATE_UNITS = 32

    def __init__(
        self, inputs: tuple[int, int], hidden: Sequence[int], outputs: tuple[int, int], count: int
    ) -> None:
        super().__init__()
        self.gate = SymmetricMlp(inputs, [self._GATE_UNITS], (count, 0))
        self.experts = nn.ModuleList(SymmetricMlp(inputs, hidden, outputs) for _ in range(count))

    def forward(self, even: Tensor, odd: Tensor) -> Tensor:
        answers = torch.stack([expert(even, odd) for expert in self.experts], dim=1)
        return (self.gate(even, odd).softmax(-1)[..., None] * answers).sum(1)
