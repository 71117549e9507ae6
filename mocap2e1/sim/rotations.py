"""Batched rotations, on wxyz quaternions."""

import torch
from torch import Tensor


def _product_table() -> Tensor:
    """Return T with (a b)_k = sum of a_i b_j T_ijk."""
    table = torch.zeros(4, 4, 4)
    for i in range(4):
        table[0, i, i] = table[i, 0, i] = 1
    for i, j, k in ((1, 2, 3), (2, 3, 1), (3, 1, 2)):
        table[i, i, 0], table[i, j, k], table[j, i, k] = -1, 1, -1
    return table


# Both maps are bilinear, so each is one outer product and one matrix product: far fewer tensor
# operations than the usual formulas, which is what counts at these batch sizes.
_PRODUCT = _product_table()
_CONJUGATE = torch.tensor([1.0, -1.0, -1.0, -1.0])
_MATRIX = torch.einsum("ack,kbr,b->abrc", _PRODUCT, _PRODUCT, _CONJUGATE)[..., 1:, 1:]
_MATRIX = _MATRIX.reshape(16, 9)


def _outer(a: Tensor, b: Tensor) -> Tensor:
    return (a.unsqueeze(-1) * b.unsqueeze(-2)).flatten(-2)


def multiply(a: Tensor, b: Tensor) -> Tensor:
    return _outer(a, b) @ _PRODUCT.view(16, 4)


def matrix(quat: Tensor) -> Tensor:
    """Return (..., 3, 3) rotation matrices. Row vectors times one go from world to local axes."""
    return (_outer(quat, quat) @ _MATRIX).unflatten(-1, (3, 3))


def rotate(quat: Tensor, vectors: Tensor) -> Tensor:
    return (matrix(quat) * vectors.unsqueeze(-2)).sum(-1)


def turn_between(start: Tensor, end: Tensor) -> Tensor:
    """Return the shortest turn from `start` to `end`, in world axes, as 2 sin(angle / 2) axis."""
    turn = multiply(end, start * _CONJUGATE)
    return turn[..., 1:] * torch.where(turn[..., :1] < 0, -2.0, 2.0)


def heading(quat: Tensor) -> Tensor:
    """Return the part of each rotation that is about the vertical."""
    return torch.nn.functional.normalize(quat * torch.tensor([1.0, 0.0, 0.0, 1.0]), dim=-1)


def in_heading_axes(quat: Tensor, vectors: Tensor) -> Tensor:
    """Return (N, K, 3) world vectors in upright axes that face the way (N, 4) `quat` does."""
    return vectors @ matrix(heading(quat))


def yaw(quat: Tensor) -> Tensor:
    return 2 * torch.atan2(quat[..., 3], quat[..., 0])


def about_z(angle: Tensor) -> Tensor:
    """Return the (..., 4) rotations of these yaws."""
    return torch.stack([(angle / 2).cos(), 0 * angle, 0 * angle, (angle / 2).sin()], dim=-1)
