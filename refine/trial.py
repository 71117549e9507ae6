"""Try a tracker on whole demonstrations, unaided, and keep its best physical rollout."""

from dataclasses import dataclass

import numpy as np
import torch

from mocap2e1.learning.networks import ActorCritic
from mocap2e1.library.entry import Failure
from mocap2e1.measures.physical import check_physical
from mocap2e1.motion import Motion, Rollout
from mocap2e1.refine.diagnosis import diagnose
from mocap2e1.refine.follow import Followers
from mocap2e1.refine.reference import Demonstration, Reference
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.sim.physics import Variation
from mocap2e1.sim.recorder import Recorder

CANDIDATES = 8  # rollouts of the nominal robot, of which one is kept
PERTURBED = 64  # rollouts of randomised robots from disturbed starts
GOOD_ERROR, GOOD_ROBUST = 0.05, 0.9  # m; share of the perturbed rollouts


@dataclass(frozen=True, eq=False)
class Refinement:
    """A physical rollout and its measures, or else why there is none."""

    rollout: Rollout | None
    failure: Failure | None
    measures: dict[str, float]

    def __str__(self) -> str:
        if self.rollout is None:
            return str(self.failure)
        error, robust = self.measures["body_error"], self.measures["robust"]
        return f"physical, {100 * error:.1f} cm from the motion, {robust:.0%} robust"

    @property
    def shortfall(self) -> float:
        """How far this is from good enough: 0 if it is, and infinite if it is not physical."""
        if self.rollout is None:
            return np.inf
        error, robust = self.measures["body_error"], self.measures["robust"]
        return max(error / GOOD_ERROR - 1, 0) + max(GOOD_ROBUST - robust, 0)


def run_trial(tracker: ActorCritic, robot: Robot, demonstration: Demonstration) -> Refinement:
    motion, terrain = demonstration.motion, demonstration.terrain
    size = CANDIDATES + PERTURBED
    robots = Followers(robot, Reference(robot, [demonstration]), size, fine_share=1)
    everyone = torch.arange(size)
    robots.sim.randomise(everyone[CANDIDATES:], Variation())
    robots.start(
        everyone,
        torch.zeros_like(everyone),
        noise=torch.where(everyone < CANDIDATES, 0.02 * everyone, 1),
    )
    recorder = Recorder(robots.sim, CANDIDATES)
    tracking, score, reached = (
        torch.ones(size, dtype=torch.bool),
        torch.zeros(size),
        torch.ones(size, dtype=torch.long),
    )
    for _ in range(len(motion) - 1):
        reward, failed = robots.step(tracker.act(robots.observe()))
        recorder.capture()
        score += reward * tracking
        reached += tracking
        tracking &= ~failed
        if not tracking[:CANDIDATES].any():
            furthest = int(reached[:CANDIDATES].argmax())
            attempt = recorder.rollout(furthest, int(reached[furthest]))
            return Refinement(None, diagnose(robot, attempt, motion), {})

    for index in score[:CANDIDATES].argsort(descending=True).tolist():
        if tracking[index]:
            rollout = recorder.rollout(index, len(motion))
            failure = check_physical(robot, terrain, rollout.qpos, rollout.qvel, rollout.ctrl)
            if failure is None:
                robust = tracking[CANDIDATES:].float().mean().item()
                return Refinement(
                    rollout, None, {"robust": robust, **_measures(robot, rollout, motion)}
                )
    return Refinement(None, failure, {})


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
