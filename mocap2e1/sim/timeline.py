"""Many motions as one table of frames, on one terrain."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mocap2e1.sim.layout import side_by_side
from mocap2e1.sim.state import State, as_array, as_tensor
from mocap2e1.terrain import Terrain


class Timeline:
    """Motions one after another in time, and side by side in space.

    For each frame, `motion_id` says whose it is, and `first` and `last` where that motion ends.
    `shift` is how far each motion was moved.
    """

    def __init__(self, scenes: Sequence[tuple[Terrain, State]]) -> None:
        paths = [(terrain, as_array(state.base_pos)) for terrain, state in scenes]
        self.terrain, shifts = side_by_side(paths)
        self.shift = as_tensor(shifts)
        lengths = torch.tensor([len(path) for _, path in paths])
        self.motion_id = torch.repeat_interleave(lengths)
        self.last = (lengths.cumsum(0) - 1)[self.motion_id]
        self.first = (lengths.cumsum(0) - lengths)[self.motion_id]
        self.state = State.concatenate([state for _, state in scenes])
        self.state.base_pos.add_(self.shift[self.motion_id])
        self.state.link_pos.add_(self.shift[self.motion_id, None])

    def __len__(self) -> int:
        return len(self.last)

    def around(self, frames: Tensor, steps: Tensor) -> Tensor:
        """Return the (N, len(steps)) frames that far away, held at each motion's ends."""
        return (frames[:, None] + steps).clamp(self.first[frames, None], self.last[frames, None])
