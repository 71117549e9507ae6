"""How networks take a gradient step."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


class Optimiser(torch.optim.Adam):
    """Adam with a clipped gradient, and one learning rate that can be changed."""

    def __init__(self, parameters: Iterable[nn.Parameter], rate: float) -> None:
        super().__init__(parameters, rate, fused=True)

    @property
    def rate(self) -> float:
        return self.param_groups[0]["lr"]

    @rate.setter
    def rate(self, value: float) -> None:
        self.param_groups[0]["lr"] = value

    def descend(self, loss: Tensor) -> None:
        loss.backward()
        nn.utils.clip_grad_norm_(self.param_groups[0]["params"], 1.0, foreach=True)
        self.step()
        self.zero_grad()
