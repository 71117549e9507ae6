"""Try a tracker on whole demonstrations, unaided, and keep its best physical rollout."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.library.entry import Failure
from mocap2e1.measures.physical import check_physical
from mocap2e1.motion import Motion, Rollout
from mocap2e1.refine.diagnosis import diagnose
from mocap2e1.refine.follow import Followers
from mocap2e1.refine.reference import Demonstration, Reference
from mocap2e1.refine.reward import is_lost
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.sim.engine import Variation
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.recorder import Recorder

CANDIDATES = 16  # rollouts of the nominal robot, of which one is kept
PERTURBED = 64  # rollouts of randomised robots from disturbed starts
GOOD_ERROR, GOOD_ROBUST = 0.06, 0.9  # m; share of the perturbed rollouts


@dataclass(frozen=True, eq=False)
class Refinement:
    """A physical rollout and its measures, or else why there is none."""

    rollout: Rollout | None
    failure: Failure | None
    measures: dict[str, float]
    tracker: bytes = b""  # the weights that made the rollout, as `Coach.weights` gives them
    searched: bool = False  # they follow a way that was searched for, and not the motion itself

    def __str__(self) -> str:
        if self.rollout is None:
            return str(self.failure or "not tried yet")
        error, robust = self.measures["body_error"], self.measures["robust"]
        return f"physical, {100 * error:.1f} cm from the motion, {robust:.0%} robust"

    @property
    def shortfall(self) -> float:
        """How far this is from good enough: 0 if it is, and infinite if it is not physical."""
        if self.rollout is None:
            return np.inf
        error, robust = self.measures["body_error"], self.measures["robust"]
        return max(error / GOOD_ERROR - 1, 0) + max(GOOD_ROBUST - robust, 0)


def run_trial(
    tracker: ActorCritic, robot: Robot, demonstration: Demonstration, way: Motion | None = None
) -> Refinement:
    """Follow the demonstration, or a `way` through it. Either is judged by the demonstration."""
    terrain, motion = demonstration
    standard = Reference(robot, [demonstration])
    reference = Reference(robot, [Demonstration(terrain, way)]) if way else standard
    sim = Simulation(robot, reference.terrain, CANDIDATES)
    robots = _at_the_start(sim, reference, noise=torch.linspace(0, 0.6, CANDIDATES))
    recorder = Recorder(sim, CANDIDATES)
    lengths, tracked, scores = _follow(tracker, robots, standard, recorder)
    if not tracked.any():
        furthest = int(lengths.argmax())
        attempt = recorder.rollout(furthest, int(lengths[furthest]))
        return Refinement(None, diagnose(robot, attempt, motion), {})
    for index in sorted(tracked.nonzero()[:, 0].tolist(), key=lambda i: -float(scores[i])):
        rollout = recorder.rollout(index, len(motion))
        failure = check_physical(robot, terrain, rollout.qpos, rollout.qvel, rollout.ctrl)
        if failure is None:
            robust = robustness(tracker, robot, reference, standard)
            measures = _measures(robot, rollout, motion) | {"robust": robust}
            return Refinement(rollout, None, measures, searched=way is not None)
    return Refinement(None, failure, {})


def robustness(
    tracker: ActorCritic, robot: Robot, reference: Reference, standard: Reference
) -> float:
    """Return the share of perturbed robots that follow `reference` and stay near `standard`."""
    sim = Simulation(robot, reference.terrain, PERTURBED)
    robots = _at_the_start(sim, reference, noise=torch.ones(PERTURBED))
    sim.randomise(torch.arange(PERTURBED), Variation())
    _, tracked, _ = _follow(tracker, robots, standard, Recorder(sim, 0))
    return tracked.float().mean().item()


def _at_the_start(sim: Simulation, reference: Reference, noise: Tensor) -> Followers:
    robots, everyone = Followers(sim, reference), torch.arange(sim.size)
    robots.start(everyone, torch.zeros_like(everyone), noise)
    return robots


def _follow(
    tracker: ActorCritic, robots: Followers, standard: Reference, recorder: Recorder
) -> tuple[Tensor, Tensor, Tensor]:
    """Return each robot's frames up to its failure, whether it had none, and its total reward."""
    lengths, scores = torch.ones_like(robots.frames), torch.zeros(len(robots.frames))
    tracking = torch.ones_like(lengths, dtype=torch.bool)
    for _ in range(len(robots.reference) - 1):
        reward, failed = robots.step(tracker.act(robots.observe()))
        recorder.capture()
        scores += reward * tracking
        lengths += tracking
        tracking &= ~failed & ~is_lost(robots.body, standard.body.rows(robots.frames))
        if not tracking.any():
            break
    return lengths, tracking, scores


def _measures(robot: Robot, rollout: Rollout, motion: Motion) -> dict[str, float]:
    error = np.linalg.norm(rollout.link_pos - link_states(robot, motion.qpos).pos, axis=-1)
    torque_use = np.abs(rollout.torque) / robot.effort
    return {
        "body_error": float(error.mean()),
        "torque_margin": float(1 - torque_use.max()),
        "torque_saturation": float(np.mean(torque_use.max(axis=1) > 0.99)),
        "speed_margin": float(1 - np.max(np.abs(rollout.qvel[:, 6:]) / robot.velocity)),
        "peak_contact_force": float(np.linalg.norm(rollout.contact_force, axis=-1).max()),
    }
