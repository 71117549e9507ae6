"""Data-parallel learning: processes that each simulate their own robots, and share one network.

A process that works alone is a team of one, for which every function here does nothing.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, distributed


@contextmanager
def joined() -> Iterator[None]:
    """Join the other processes, if `torchrun` started this one among several."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1 or distributed.is_initialized():
        yield
        return
    distributed.init_process_group("gloo")
    try:
        yield
        distributed.barrier()  # a member that exits straight after an exchange may abort in gloo
    finally:
        distributed.destroy_process_group()


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def average(values: Tensor) -> Tensor:
    """Replace values by their mean over the team, and return them."""
    if size() > 1:
        distributed.all_reduce(values)
        values /= size()
    return values


def average_each(tensors: Sequence[Tensor]) -> None:
    """Average many tensors in place, with one exchange."""
    if size() > 1:
        means = average(torch.cat([tensor.flatten() for tensor in tensors]))
        for tensor, mean in zip(tensors, means.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view_as(tensor))
