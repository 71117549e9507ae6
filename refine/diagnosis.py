"""Say why an attempt lost its motion, in terms that a user can act on."""

import numpy as np

from mocap2e1.library.entry import Failure
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.names import TRUNK, link_ids, plain_name
from mocap2e1.units import DT

_LEAD_UP = 30  # frames before the loss in which its cause is sought
_SUSTAINED = 5  # frames at a limit that count as a cause


def diagnose(robot: Robot, attempt: Rollout, motion: Motion) -> Failure:
    """Explain an attempt that ends on the frame in which it failed."""
    first, last = max(len(attempt) - _LEAD_UP, 0), len(attempt) - 1
    lead_up = attempt[first:]
    for limit, use in (
        ("torque", np.abs(lead_up.torque) / robot.effort),
        ("speed", np.abs(lead_up.qvel[:, 6:]) / robot.velocity),
    ):
        joint = int(np.argmax(np.sum(use > 0.98, axis=0)))
        frames = first + np.flatnonzero(use[:, joint] > 0.98)
        if len(frames) >= _SUSTAINED:
            cause = f"{plain_name(JOINT_NAMES[joint])} at its {limit} limit"
            return Failure(float(frames[0] * DT), float(frames[-1] * DT), cause)
    if attempt.contact_force[last, link_ids(*TRUNK)].any():
        return Failure(first * DT, last * DT, "head or torso hits the terrain")
    error = attempt.link_pos[last] - link_states(robot, motion.qpos[last : last + 1]).pos[0]
    link = int(np.argmax(np.linalg.norm(error, axis=1)))
    name = "torso" if LINK_NAMES[link] in TRUNK else plain_name(LINK_NAMES[link])
    cause = f"{name} strays {np.linalg.norm(error[link]):.2f} m from the motion"
    return Failure(first * DT, last * DT, cause)
