"""Moments of earlier episodes, kept so that they can be practised again."""

from collections.abc import Sequence

import torch
from torch import Tensor

_EVERY, _KEPT = 15, 8  # steps between snapshots; how many of each robot's are kept
_IN_TIME = 45  # steps before a failure, by which it may still be averted
_LEAST_CAPACITY, _FEWEST = 384, 48


class Moments:
    """`memory` is all that a robot carries besides its pose and velocity, one row for each.

    Each moment has a lead: the steps from it to what makes it worth practising.
    """

    def __init__(self, memory: Sequence[Tensor]) -> None:
        self._memory = memory
        self._widths = [30, 29, *(part[0].numel() for part in memory)]
        capacity = max(_LEAST_CAPACITY, len(memory[0]))  # all robots may be kept at once
        self._kept = torch.zeros(capacity, sum(self._widths))
        self._lead = torch.zeros(capacity, dtype=torch.long)
        self._count = 0

    @property
    def ready(self) -> bool:
        return self._count >= _FEWEST

    def keep(self, ids: Tensor, qpos: Tensor, qvel: Tensor, lead: Tensor) -> None:
        """Keep some robots' present, given every robot's pose and velocity."""
        self._add(self._rows(qpos, qvel)[ids], lead)

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor, Sequence[Tensor]]:
        """Return poses, velocities, leads, and the rest for `restore`."""
        places = torch.randint(min(self._count, len(self._kept)), (count,))
        qpos, qvel, *rest = self._kept[places].split(self._widths, dim=1)
        return qpos, qvel, self._lead[places], rest

    def restore(self, ids: Tensor, rest: Sequence[Tensor]) -> None:
        for part, rows in zip(self._memory, rest, strict=True):
            part[ids] = rows.reshape(-1, *part.shape[1:]).to(part.dtype)

    def _rows(self, qpos: Tensor, qvel: Tensor) -> Tensor:
        parts = [part.reshape(len(part), -1).float() for part in self._memory]
        return torch.cat([qpos, qvel, *parts], dim=1)

    def _add(self, rows: Tensor, lead: Tensor) -> None:
        places = (self._count + torch.arange(len(rows))) % len(self._kept)
        self._kept[places], self._lead[places] = rows, lead
        self._count += len(rows)


class Setbacks(Moments):
    """The moments that led to failures."""

    def __init__(self, memory: Sequence[Tensor]) -> None:
        super().__init__(memory)
        self._recent = torch.zeros(_KEPT, len(memory[0]), sum(self._widths))
        self._taken, self._clock = torch.full((_KEPT,), -1), 0

    def watch(self, qpos: Tensor, qvel: Tensor) -> None:
        """Call this once for each step."""
        self._clock += 1
        if self._clock % _EVERY == 0:
            slot = self._clock // _EVERY % _KEPT
            self._recent[slot], self._taken[slot] = self._rows(qpos, qvel), self._clock

    def note(self, ids: Tensor, ages: Tensor) -> None:
        """Keep a moment from shortly before these robots failed, `ages` steps into an episode."""
        ago = self._clock - self._taken
        usable = (ago >= _IN_TIME) & (ago < ages[:, None])
        slots, found = (usable * torch.rand(usable.shape)).argmax(dim=1), usable.any(dim=1)
        self._add(self._recent[slots[found], ids[found]], ago[slots[found]])
