"""Advice without a teacher: a robot that falls short should act as if it had been asked for more.

Reward alone takes tens of millions of steps to close such a gap in a gait that is seldom asked for.
It needs a policy that can walk: it would drive any other to ever wilder actions.
"""

from torch import Tensor

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.learning.ppo import Advice, Experience

_MOST = 0.3  # m/s and rad/s that a command is changed by


def trimmed(model: ActorCritic, experience: Experience, error: Tensor, weight: float) -> Advice:
    """`error` is each step's (horizon, N, 3) error of velocity, or zero where it is no fault."""
    off = error.any(dim=-1)
    observation, action = experience.observation[:-1][off], experience.mean.clone()
    observation[:, :3] -= error[off].clamp(-_MOST, _MOST)
    action[off] = model.act(observation)
    return Advice(action, weight * off)
