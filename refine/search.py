"""Find one physical way through a motion that the tracker cannot yet hold, by beam search.

Many robots follow the tracker, each with its own slow noise. Every tenth of a second the most
promising, by their reward so far and the critic's forecast, replace the rest.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.measures.physical import OVERSPEED_PEAK, OVERSPEED_SHARE
from mocap2e1.motion import Motion
from mocap2e1.refine.follow import Followers
from mocap2e1.refine.practice import VALUE_SCALE
from mocap2e1.refine.reference import Demonstration, Reference
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_array

_ROBOTS, _SURVIVORS, _STRIDE = 128, 24, 4  # the last in frames
_PERSISTENCE = 0.85  # of the noise, from one step to the next
_NOISE = (0.1, 0.35)  # for the calmest robot and the wildest, on the first try
_TRIES, _BACK = 5, 6  # after a dead end, go back this many strides for each try so far


class _Beam(NamedTuple):
    """The survivors after a stride, best first."""

    path: Tensor  # (K, frames so far, 30)
    qvel: Tensor
    action: Tensor
    noise: Tensor
    score: Tensor
    too_fast: Tensor  # frames


def search(tracker: ActorCritic, robot: Robot, demonstration: Demonstration) -> Motion | None:
    """Return the poses of a simulated robot that kept to the motion, if any did."""
    reference = Reference(robot, [demonstration])
    robots = Followers(Simulation(robot, reference.terrain, _ROBOTS), reference)
    state = reference.state
    rest, nothing = torch.zeros(1, len(JOINT_NAMES)), torch.zeros(1)
    beams = [_Beam(state.qpos[None, :1], state.qvel[:1], rest, rest, nothing, nothing)]
    tries, dead_end = 0, 0
    while (done := beams[-1].path.shape[1]) < len(reference):
        if done > dead_end + _STRIDE * _BACK:
            tries = 0
        beam = _extend(tracker, robots, beams[-1], 1 + 0.6 * tries)
        if len(beam.score):
            beams.append(beam)
        elif (tries := tries + 1) == _TRIES:
            return None
        else:
            dead_end = max(dead_end, done)
            del beams[max(len(beams) - _BACK * tries, 1) :]
    return Motion(as_array(beams[-1].path[0].double()))


@torch.no_grad()
def _extend(tracker: ActorCritic, robots: Followers, beam: _Beam, daring: float) -> _Beam:
    everyone, frames = torch.arange(_ROBOTS), len(robots.reference)
    path, qvel, action, noise, score, too_fast = (f[everyone % len(beam.score)] for f in beam)
    robots.resume(everyone, torch.full_like(everyone, path.shape[1] - 1), path[:, -1], qvel, action)
    spread = daring * torch.linspace(*_NOISE, _ROBOTS)[:, None] * np.sqrt(1 - _PERSISTENCE**2)
    for _ in range(min(_STRIDE, frames - path.shape[1])):
        noise = _PERSISTENCE * noise + spread * torch.randn_like(noise)
        reward, failed = robots.step(action := tracker.act(robots.observe()) + noise)
        overdrive = robots.sim.overdrive.amax(dim=1)
        too_fast += overdrive > 1
        failed |= (overdrive > OVERSPEED_PEAK) | (too_fast > OVERSPEED_SHARE * frames)
        score = torch.where(failed, -torch.inf, score + reward - 0.5 * (overdrive > 1))
        path = torch.cat([path, robots.sim.state.qpos[:, None]], dim=1)
    promise = score + tracker.value(tracker.normaliser(robots.observe())) / VALUE_SCALE
    kept = promise.topk(min(_SURVIVORS, int(score.isfinite().sum()))).indices
    return _Beam._make(
        f[kept] for f in (path, robots.sim.state.qvel, action, noise, score, too_fast)
    )
