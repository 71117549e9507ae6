"""Which edges are practised: those within reach of what is known, and most where they fail."""

import torch
from torch import Tensor, nn

from mocap2e1.train.lanes import Lanes

_LEVEL, _LEVELS = 0.05, 61  # m of rise in each level; levels from the deepest drop up
_KNOWN = 0.06  # m; an edge this near a reference's height is open from the start
_MASTERED = 0.5  # success at which the neighbouring levels open
_MEMORY = 40  # attempts


class Curriculum(nn.Module):
    """Keeps the recent success at each level of rise."""

    success: Tensor

    def __init__(self, lanes: Lanes) -> None:
        super().__init__()
        self.register_buffer("success", torch.zeros(_LEVELS))
        self._lanes = lanes
        self._level = ((lanes.rise / _LEVEL).round().long() + _LEVELS // 2).clamp(0, _LEVELS - 1)
        self.review()

    def record(self, edges: Tensor, crossed: bool) -> None:
        attempts = self._level[edges].bincount(minlength=_LEVELS)
        self.success.lerp_(torch.tensor(float(crossed)), 1 - (1 - 1 / _MEMORY) ** attempts)

    def review(self) -> None:
        """Open the levels beside those that are mastered, and weigh each edge anew."""
        best_near = nn.functional.max_pool1d(self.success[None], 5, stride=1, padding=2)[0]
        strangeness = torch.where(self._lanes.piece < 0, torch.inf, self._lanes.extra_rise.abs())
        in_reach = (strangeness < strangeness.min() + _KNOWN) | (best_near[self._level] > _MASTERED)
        own = self._lanes.is_own
        self.is_open = (in_reach | own) & (self._lanes.piece >= 0)
        ascent_first = torch.where(self._lanes.rise > 0, 1.0, 0.5)
        odds = self.is_open * ascent_first * (1.15 - self.success[self._level])
        totals = torch.zeros(2).index_add_(0, own.long(), odds)
        self._odds = odds / totals[own.long()].clamp(min=1e-6)  # half for the user's own courses

    def draw(self, count: int) -> Tensor:
        """Return edges to practise, or open ground if there is none."""
        if not self.is_open.any():
            return torch.full((count,), Lanes.OPEN)
        return self._odds.multinomial(count, replacement=True)

    def success_at(self, edges: Tensor) -> Tensor:
        return self.success[self._level[edges]]
