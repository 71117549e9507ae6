"""Say why an attempt lost its motion, in terms that a user can act on."""

import numpy as np

from mocap2e1.library.entry import Failure
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import JOINT_NAMES, LINK_NAMES, Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.names import FEET, HANDS, TRUNK, link_ids, plain_name
from mocap2e1.units import DT, Floats

_LEAD_UP = 30  # frames before the loss in which its cause is sought
_SUSTAINED = 5  # frames at a limit that count as a cause
_GONE = 0.2  # m; with the base this far off, no one limb is to blame
_LIMBS = {
    link: f"{side} {part}"
    for part, links in (("foot", FEET), ("hand", HANDS))
    for side, link in zip(("left", "right"), links, strict=True)
}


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
    goal = link_states(robot, motion.qpos[last : last + 1]).pos[0]
    return Failure(first * DT, last * DT, _straying(attempt.link_pos[last] - goal))


def _straying(errors: Floats) -> str:
    """Put (25, 3) link errors into words: the base's if it has gone, else the worst limb's."""
    distances = np.linalg.norm(errors, axis=1)
    limb = max(_LIMBS, key=lambda link: distances[LINK_NAMES.index(link)])
    name, link = ("the body", 0) if distances[0] > _GONE else (_LIMBS[limb], LINK_NAMES.index(limb))
    rise = errors[link, 2] / max(distances[link], 1e-9)
    way = "below" if rise < -0.7 else "above" if rise > 0.7 else "away from"
    return f"{name} ends up {distances[link]:.2f} m {way} the motion"
