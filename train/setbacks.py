"""The moments that led to failures, kept so that they can be practised again."""

from collections.abc import Sequence

import torch
from torch import Tensor

_EVERY, _KEPT = 20, 6  # steps between snapshots; how many of each robot's are kept
_IN_TIME = 25  # steps before a failure, by which it may still be averted
_CAPACITY, _FEWEST = 768, 64


class Setbacks:
    """`memory` is all that a robot carries besides its pose and velocity, one row for each."""

    def __init__(self, memory: Sequence[Tensor]) -> None:
        self._memory, size = memory, len(memory[0])
        self._widths = [30, 29, *(part[0].numel() for part in memory)]
        self._recent = torch.zeros(_KEPT, size, sum(self._widths))
        self._taken = torch.full((_KEPT,), -1)
        self._kept = torch.zeros(_CAPACITY, sum(self._widths))
        self._lead = torch.zeros(_CAPACITY, dtype=torch.long)
        self._clock = self._count = 0

    @property
    def ready(self) -> bool:
        return self._count >= _FEWEST

    def watch(self, qpos: Tensor, qvel: Tensor) -> None:
        """Call this once for each step."""
        self._clock += 1
        if self._clock % _EVERY == 0:
            slot = self._clock // _EVERY % _KEPT
            parts = [part.reshape(len(part), -1).float() for part in self._memory]
            self._recent[slot], self._taken[slot] = torch.cat([qpos, qvel, *parts], 1), self._clock

    def note(self, ids: Tensor, ages: Tensor) -> None:
        """Keep a moment from shortly before these robots failed, `ages` steps into an episode."""
        ago = self._clock - self._taken
        usable = (ago >= _IN_TIME) & (ago < ages[:, None])
        slots, found = (usable * torch.rand(usable.shape)).argmax(dim=1), usable.any(dim=1)
        rows = self._recent[slots[found], ids[found]]
        places = (self._count + torch.arange(len(rows))) % _CAPACITY
        self._kept[places], self._lead[places] = rows, ago[slots[found]]
        self._count += len(rows)

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor, Sequence[Tensor]]:
        """Return poses, velocities, the steps that they failed after, and the rest to `restore`."""
        places = torch.randint(min(self._count, _CAPACITY), (count,))
        qpos, qvel, *rest = self._kept[places].split(self._widths, dim=1)
        return qpos, qvel, self._lead[places], rest

    def restore(self, ids: Tensor, rest: Sequence[Tensor]) -> None:
        for part, rows in zip(self._memory, rest, strict=True):
            part[ids] = rows.reshape(-1, *part.shape[1:]).to(part.dtype)
