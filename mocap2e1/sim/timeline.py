"""Many motions as one table of frames, on one terrain."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mocap2e1.motion import Motion
from mocap2e1.robot import Robot
from mocap2e1.sim.layout import side_by_side
from mocap2e1.sim.state import State
from mocap2e1.terrain import Terrain


class Timeline:
    """Motions one after another in time, and side by side in space.

    For each frame, `motion_id` says whose it is, and `first` and `last` where that motion ends.
    `shift` is how far each motion was moved.
    """

    def __init__(self, robot: Robot, scenes: Sequence[tuple[Terrain, Motion]]) -> None:
        self.terrain, motions = side_by_side(scenes)
        self.state = State.concatenate([State.of(robot, motion) for motion in motions])
        self.shift = torch.tensor(
            [
                (a.qpos[0] - b.qpos[0])[:3].tolist()
                for a, (_, b) in zip(motions, scenes, strict=True)
            ]
        )
        lengths = torch.tensor([len(motion) for motion in motions])
        self.motion_id = torch.repeat_interleave(lengths)
        self.last = (lengths.cumsum(0) - 1)[self.motion_id]
        self.first = (lengths.cumsum(0) - lengths)[self.motion_id]

    def __len__(self) -> int:
        return len(self.last)

    def around(self, frames: Tensor, steps: Tensor) -> Tensor:
        """Return the (N, len(steps)) frames that far away, held at each motion's ends."""
        return (frames[:, None] + steps).clamp(self.first[frames, None], self.last[frames, None])
