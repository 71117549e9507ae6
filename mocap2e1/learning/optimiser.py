"""How networks take a gradient step."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from mocap2e1.learning import team

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_LEAST_SIDE = 24  # of a matrix that is worth orthogonalising: output layers are left to Adam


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
        parameters = [p for p in self.param_groups[0]["params"] if p.grad is not None]
        team.average_each([parameter.grad for parameter in parameters])
        nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        self._take_step(parameters)
        self.zero_grad()

    def _take_step(self, parameters: list[nn.Parameter]) -> None:
        self.step()


class Muon(Optimiser):
    """Steps each hidden layer along its orthogonalised momentum (Jordan et al., 2024).

    torch's own computes in bfloat16, which most processors only emulate.
    """

    @torch.no_grad()
    def _take_step(self, parameters: list[nn.Parameter]) -> None:
        for weight in parameters:
            if weight.grad is not None and weight.dim() == 2 and min(weight.shape) >= _LEAST_SIDE:
                state = self.state[weight]
                state.setdefault("step", torch.zeros(()))  # Adam looks for it in a checkpoint
                momentum = state.setdefault("momentum", torch.zeros_like(weight))
                way = _orthogonalised(weight.grad.lerp(momentum.lerp_(weight.grad, 0.1), 0.9))
                weight.sub_(way, alpha=self.rate * 0.2 * max(weight.shape) ** 0.5)
                weight.grad = None
        self.step()


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    (a, b, c), matrix = _NEWTON_SCHULZ, matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
