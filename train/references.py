"""The library's motions, indexed by terrain class."""

from collections.abc import Iterable
from dataclasses import replace

import torch
from torch import Tensor

from mocap2e1.library import Entry
from mocap2e1.motion import Motion
from mocap2e1.refine.body import BodyReader
from mocap2e1.robot import Robot
from mocap2e1.sim.state import State, as_tensor
from mocap2e1.sim.timeline import Timeline
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.features import height_scan, style_features
from mocap2e1.train.pieces import Piece, cut
from mocap2e1.train.rewards import velocity

_STRIDE = torch.arange(-25, 26, 2)  # frames over which a velocity is averaged into a command


class References(Timeline):
    """The entries' pieces, and then their mirror images.

    `head` is each frame's index into the config's classes. A frame is `whole` if its entry was
    not cut into moves.
    """

    def __init__(self, robot: Robot, entries: Iterable[Entry], config: TrainConfig) -> None:
        own, images = [], []
        for piece in (piece for entry in entries for piece in cut(entry)):
            own.append(_without_labels(robot, piece))
            images.append(_without_labels(robot, piece.mirrored()))
        self.pieces = [piece for piece, _ in own + images]
        super().__init__([(piece.terrain, state) for piece, state in own + images])
        heads = [config.classes.index(piece.terrain_class) for piece in self.pieces]
        self.head = torch.tensor(heads)[self.motion_id]
        self.whole = torch.tensor([piece.move is None for piece, _ in own] * 2)[self.motion_id]
        self.is_flat = torch.tensor([name == "flat" for name in config.classes])

        state, frames = self.state, torch.arange(len(self))
        reader = BodyReader(robot, self.terrain)
        self.ground, self.body = reader.ground, reader.read(state)
        scan = height_scan(self.ground, state, config.style.scan_stride)
        self.features = style_features(state, scan, as_tensor(robot.effort))
        self._history = self.around(frames, torch.arange(1 - config.style.window, 1))
        self.command = velocity(state)[self.around(frames, _STRIDE)].mean(1)

        self._by_head = self.head.argsort(stable=True)
        self.frame_counts = self.head.bincount(minlength=len(config.classes))

    def draw(self, heads: Tensor) -> Tensor:
        """Return one random frame of each given class."""
        counts = self.frame_counts[heads]
        within = (torch.rand(len(heads), dtype=torch.float64) * counts).long()
        return self._by_head[self.frame_counts.cumsum(0)[heads] - counts + within]

    def windows(self, frames: Tensor) -> Tensor:
        """Return the (N, window, features) that end at these frames. None spans two motions."""
        return self.features[self._history[frames]]


def _without_labels(robot: Robot, piece: Piece) -> tuple[Piece, State]:
    """Move the labels that training needs into a state, which is a third of their size."""
    return replace(piece, motion=Motion(piece.motion.qpos)), State.of(robot, piece.motion)
