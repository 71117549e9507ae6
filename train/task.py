"""The policy's training task: follow velocity commands on the references' terrains."""

import torch
from torch import Tensor

from mocap2e1.learning.ppo import Outcome
from mocap2e1.mirror import PAIR, SCALAR, VECTOR, Reflection
from mocap2e1.robot import Robot
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.robot.standing import standing_pose
from mocap2e1.sim import rotations
from mocap2e1.sim.physics import Simulation, Variation
from mocap2e1.sim.state import as_tensor
from mocap2e1.sim.strain import Strain
from mocap2e1.train import rewards
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.features import height_scan, scan_grid, style_features
from mocap2e1.train.references import References
from mocap2e1.train.walkers import COMMAND, Walkers, steer
from mocap2e1.units import FPS

_FLAT_EPISODE = 10 * FPS
_FLAT_ODDS = 3.0  # flat ground gets this many robots for each one of another class
_OPEN_GROUND = torch.tensor([-40.0, -40.0])  # from the first scene: out of every obstacle's reach
_NEW_COMMAND_CHANCE = 0.25 / FPS
_SMOOTHING = 0.15  # of the velocity that is judged, so that a gait's own sway costs little
_FEET = link_ids(*FEET)


def privileged(config: TrainConfig) -> Reflection:
    """Return what a mirror does to the critic's own part of `Locomotion.observe`."""
    scan = Reflection.of_grid(scan_grid(config.style.scan_stride))
    return VECTOR + (PAIR * 2) @ VECTOR + COMMAND + PAIR + scan + SCALAR * len(config.classes)


class Locomotion:
    """Each robot keeps one terrain class, `head`, which routes it to that discriminator head."""

    def __init__(self, robot: Robot, references: References, config: TrainConfig) -> None:
        size, everyone = config.robots, torch.arange(config.robots)
        self._references, self._config = references, config
        self.sim = Simulation(robot, references.terrain, size, fine_share=0.125)
        self.sim.randomise(everyone, Variation())
        self._walkers, self._strain = Walkers(self.sim), Strain(robot)
        self._standing, self._effort = as_tensor(standing_pose(robot)), as_tensor(robot.effort)

        odds = (references.frame_counts > 0) * torch.where(references.is_flat, _FLAT_ODDS, 1.0)
        self.head = torch.multinomial(odds, size, replacement=True)
        self._on_flat = references.is_flat[self.head]
        self._command, self._mean_velocity = torch.zeros(2, size, 3)
        self._heading = torch.full((size,), torch.nan)  # NaN where turning speed is commanded
        self._steps_left = torch.zeros(size, dtype=torch.long)
        self._window = references.windows(references.draw(self.head))
        self._finished_windows: list[Tensor] = []
        self._restart(everyone)

    def observe(self) -> Tensor:
        """Return the actor's input, followed by what only the critic may know."""
        state = self.sim.state
        feet = state.link_pos[:, _FEET] - state.link_pos[:, :1]
        vectors = torch.cat([state.link_lin_vel[:, :1], state.link_lin_vel[:, _FEET], feet], dim=1)
        return torch.cat(
            [
                self._walkers.observe(self._command),
                rotations.in_heading_axes(state.base_quat, vectors).flatten(1),
                self._mean_velocity - self._command,
                (state.load[:, _FEET] / 400).clamp(max=2),
                height_scan(self.sim.terrain, state, self._config.style.scan_stride),
                torch.nn.functional.one_hot(self.head, len(self._config.classes)),
            ],
            dim=1,
        )

    def step(self, action: Tensor) -> Outcome:
        change = action - self._walkers.action
        self.sim.jostle()
        broken = self._walkers.step(action)
        state = self.sim.state
        self._mean_velocity.lerp_(rewards.velocity(state), _SMOOTHING)
        reward = rewards.obedience(self._mean_velocity, self._command)
        reward -= rewards.roughness(state, change, self._strain)
        self._window = torch.cat([self._window[:, 1:], self._features()[:, None]], dim=1)
        self._finished_windows.append(self._window.clone())  # before any restart

        self._steps_left -= 1
        failed = broken | rewards.has_fallen(state, self._on_flat)
        cut = (self._steps_left <= 0) & ~failed
        changing = self._on_flat & (torch.rand(len(action)) < _NEW_COMMAND_CHANCE)
        self._draw_commands(changing.nonzero()[:, 0])
        if len(ended := (failed | cut).nonzero()[:, 0]):
            self._restart(ended)
        turn = steer(state, self._heading)
        self._command[:, 2] = torch.where(turn.isnan(), self._command[:, 2], turn)
        return Outcome(reward, failed, cut)

    def take_windows(self) -> Tensor:
        """Return the (steps, N, window, features) seen since the last call."""
        windows, self._finished_windows = self._finished_windows, []
        return torch.stack(windows)

    def tracking_error(self) -> float:
        return (self._mean_velocity - self._command)[:, :2].norm(dim=-1).mean().item()

    def _features(self) -> Tensor:
        scan = height_scan(self.sim.terrain, self.sim.state, self._config.style.scan_stride)
        return style_features(self.sim.state, scan, self._effort)

    def _restart(self, ids: Tensor) -> None:
        references, on_flat = self._references, self._on_flat[ids]
        frames = references.draw(self.head[ids])
        qpos, qvel = references.state.qpos[frames], references.state.qvel[frames]
        standing = on_flat & (torch.rand(len(ids)) > self._config.reference_starts)
        qpos[:, 2] -= on_flat * as_tensor(references.terrain.height(qpos[:, :2].numpy()))
        qpos[standing], qvel[standing] = self._standing, 0
        qpos[on_flat, :2] = references.state.qpos[0, :2] + _OPEN_GROUND
        self._walkers.start(ids, qpos, qvel)

        self._window[ids] = references.windows(frames)
        self._command[ids], self._heading[ids] = references.command[frames], torch.nan
        self._mean_velocity[ids] = self._command[ids] * ~standing[:, None]
        if standing.any():
            self._window[ids[standing]] = self._features()[ids[standing], None]
            self._draw_commands(ids[standing])
        flat_steps = torch.randint(_FLAT_EPISODE // 2, _FLAT_EPISODE, (len(ids),))
        self._steps_left[ids] = torch.where(on_flat, flat_steps, references.last[frames] - frames)

    def _draw_commands(self, ids: Tensor) -> None:
        """Command what some reference does, a forward walk on a held heading, or standing still."""
        count, kind = len(ids), torch.rand(len(ids))
        command = self._references.command[self._references.draw(self.head[ids])]
        command += torch.randn(count, 3) * torch.tensor([0.1, 0.1, 0.15])
        forward, stand = kind < 0.5, kind > 0.9
        command[forward | stand] = 0
        command[:, 0] += forward * torch.empty(count).uniform_(0.3, 1.2)
        heading = rotations.yaw(self.sim.state.base_quat[ids]) + 0.4 * torch.randn(count)
        self._command[ids], self._heading[ids] = command, torch.where(forward, heading, torch.nan)
