"""Data-parallel learning: processes that each simulate their own robots, and share one network.

A process that works alone is a team of one, for which every function here does nothing.
"""

import os
from collections.abc import Sequence

import torch
from torch import Tensor, distributed

from mocap2e1.errors import UserError


class DesertedError(UserError):
    """Another member has left in the middle of an exchange."""


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def size_here() -> int:
    """Return how many members share this machine."""
    return int(os.environ.get("LOCAL_WORLD_SIZE", size()))


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def average(values: Tensor) -> Tensor:
    """Replace values by their mean over the team, and return them."""
    if size() > 1:
        try:
            distributed.all_reduce(values)
        except RuntimeError as error:
            message = "another training process has stopped. Go on with --resume"
            raise DesertedError(message) from error
        values /= size()
    return values


def average_each(tensors: Sequence[Tensor]) -> None:
    """Average many tensors in place, with one exchange."""
    if size() > 1:
        means = average(torch.cat([tensor.flatten() for tensor in tensors]))
        for tensor, mean in zip(tensors, means.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view_as(tensor))
