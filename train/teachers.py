"""The Stage 1 trackers, as teachers of the policy."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from mocap2e1.refine.body import Body
from mocap2e1.refine.coach import load_tracker
from mocap2e1.refine.observation import observe
from mocap2e1.refine.reference import Demonstration, Reference
from mocap2e1.refine.steering import Steering
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.sim.state import State
from mocap2e1.train.references import References


class Teachers:
    """Each piece is taught by the tracker that refined it. `trackers` is by entry name."""

    def __init__(
        self, robot: Robot, references: References, trackers: Mapping[str, Path], size: int
    ) -> None:
        pieces = references.pieces
        self._reference = Reference(robot, [Demonstration(p.terrain, p.tracked) for p in pieces])
        self._steering = Steering(robot, self._reference)
        self._shift = (references.shift - self._reference.shift)[references.motion_id]
        files = sorted(set(trackers.values()))
        self._trackers = [load_tracker(file) for file in files]
        whose = [files.index(trackers[piece.name]) for piece in pieces]
        self._whose = torch.tensor(whose)[references.motion_id]
        self.action = torch.zeros(size, len(JOINT_NAMES))

    def advise(self, state: State, body: Body, frames: Tensor, offset: Tensor) -> Tensor:
        """Return joint targets for robots that follow `frames`, moved by (N, 3) `offset`."""
        body = body._replace(pos=body.pos - (offset + self._shift[frames])[:, None])
        seen = observe(state, body, self._reference, frames, self.action, torch.zeros(len(frames)))
        for index, tracker in enumerate(self._trackers):
            if len(ids := (self._whose[frames] == index).nonzero()[:, 0]):
                self.action[ids] = tracker.act(seen[ids])
        return self._steering.targets(state, frames, self.action)
