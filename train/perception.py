"""From sensors to the actor's input: a depth encoder, and an estimator of what is not sensed."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mocap2e1.mirror import JOINTS, SCALAR, SPIN, VECTOR, Reflection
from mocap2e1.robot import Robot
from mocap2e1.sim.depth import DEPTH_SIZE, camera_rays
from mocap2e1.sim.state import as_tensor
from mocap2e1.train import truth
from mocap2e1.train.config import PerceptionConfig

COMMAND = Reflection.of_signs(1, -1, -1)
_FRAME = SPIN + VECTOR + JOINTS * 3
_FRAME_SCALE = torch.tensor([*[0.5] * 3, *[3.0] * 3, *[1.5] * 23, *[0.2] * 23, *[0.3] * 23])
_HANDEDNESS = Reflection.of_signs(-1)  # always 1, so that a symmetric network can lead with one leg
_POOLED = 4  # pixels side by side, of which the farthest counts: that drops holes and thin limbs


def sensed(config: PerceptionConfig) -> Reflection:
    """Return what a mirror does to the actor's input."""
    features = SCALAR * config.features if config.actor_sees_features else None
    rest = _FRAME * config.actor_frames + truth.REFLECTION + _HANDEDNESS
    return COMMAND + rest + features if features else COMMAND + rest


class Glimpse(NamedTuple):
    """What the networks got in one step, and their state before it."""

    history: Tensor
    points: Tensor
    state: Tensor


class Perception(nn.Module):
    """Its memory is one row for each robot, of zeros at the start."""

    rays: Tensor

    def __init__(self, robot: Robot, config: PerceptionConfig) -> None:
        super().__init__()
        self._config, width = config, config.hidden
        self._sizes = [1, config.frames * len(_FRAME), width if config.recurrent else 0]
        self.memory_size = sum(self._sizes)
        rays = as_tensor(camera_rays(robot)).view(-1, _POOLED, 3).mean(1)
        self.register_buffer("rays", rays.T.contiguous(), persistent=False)
        self.encoder = nn.Sequential(
            nn.Linear(2 * len(rays), width), nn.SiLU(), nn.Linear(width, config.features)
        )
        self.mixer = nn.Sequential(nn.Linear(self._sizes[1] + config.features, width), nn.SiLU())
        self.gates = nn.Linear(2 * width, 2 * width) if config.recurrent else None
        self.estimator = nn.Sequential(
            nn.Linear(width + self._sizes[2], width // 2),
            nn.SiLU(),
            nn.Linear(width // 2, len(truth.REFLECTION)),
        )

    def forward(
        self, command: Tensor, frame: Tensor, depth: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Glimpse]:
        """Return the actor's input, the next memory, and what there is to learn from.

        Args:
            command: (N, 3) forward, left and turning speeds.
            frame: (N, 75) angular velocity, gravity, joint angles and speeds, and the last action.
            depth: (N, 24, 24) metres.
            memory: (N, `memory_size`).
        """
        config, frame = self._config, frame * _FRAME_SCALE
        started, history, state = memory.split(self._sizes, dim=1)
        history = torch.cat([history[:, len(_FRAME) :], frame], dim=1)
        history = torch.where(started > 0, history, frame.repeat(1, config.frames))
        glimpse = Glimpse(history, self._points(depth, frame[:, 3:6] / 3), state)
        features = self.encoder(glimpse.points)
        mixed = self.mixer(torch.cat([history, features], dim=1))
        state = self._remember(mixed, state)
        estimate = self.estimator(torch.cat([mixed, state], dim=1))
        one = torch.ones_like(started)
        row = [command, history[:, -config.actor_frames * len(_FRAME) :], estimate, one]
        row += [features] if config.actor_sees_features else []
        return torch.cat(row, dim=1), torch.cat([one, history, state], dim=1), glimpse

    def lateness(self, sensed: Tensor) -> Tensor:
        """Return the (N, 1) steps of delay that are estimated in the actor's input."""
        column = len(COMMAND) + self._config.actor_frames * len(_FRAME) + truth.NAMES.index("late")
        return sensed[:, column, None].clamp(0, 1)

    def estimates(self, glimpses: Glimpse, restarted: Tensor) -> Tensor:
        """Go through (T, N, ...) steps again, for the gradient. `restarted` is (T, N)."""
        mixed = self.mixer(torch.cat([glimpses.history, self.encoder(glimpses.points)], dim=-1))
        states = [glimpses.state[0]]
        for news, stored, anew in zip(mixed, glimpses.state, restarted[..., None], strict=True):
            states.append(self._remember(news, torch.where(anew, stored, states[-1])))
        return self.estimator(torch.cat([mixed, torch.stack(states[1:])], dim=-1))

    def _remember(self, news: Tensor, state: Tensor) -> Tensor:
        if self.gates is None:
            return state
        opening, candidate = self.gates(torch.cat([news, state], dim=1)).chunk(2, dim=1)
        return state + (opening - 1).sigmoid() * (candidate.tanh() - state)

    def _points(self, depth: Tensor, gravity: Tensor) -> Tensor:
        """Return how far below and ahead of the camera each patch of a picture lies."""
        depth = depth.reshape(-1, DEPTH_SIZE**2 // _POOLED, _POOLED).amax(-1)
        down_x, down_y, down_z = gravity.unbind(1)
        ahead = torch.stack([-down_z, 0 * down_y, down_x], dim=1)
        below, beyond = depth * (gravity @ self.rays), depth * (ahead @ self.rays)
        return torch.cat([2 * below - 2, 1.5 * beyond.clamp(max=2.5) - 1], dim=1)
