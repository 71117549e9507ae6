"""How much a motion looks like the person's."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import LinkStates
from mocap2e1.units import Floats


def rotated(quats: Floats, vectors: Floats) -> Floats:
    scalar, axis = quats[..., :1], quats[..., 1:]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + scalar * vectors)


def limb_errors(robot: Robot, states: LinkStates, human: HumanMotion) -> Floats:
    """Return the (T, 8) angles between the robot's `bones` and the person's."""
    cosines = [
        np.sum(rotated(states.quat[:, bone.link], bone.tip) * bone.direction(human), axis=1)
        / np.linalg.norm(bone.tip)
        for bone in bones(robot).values()
    ]
    return np.arccos(np.clip(np.column_stack(cosines), -1, 1))


def landmarks(
    robot: Robot, states: LinkStates, human: HumanMotion | None
) -> tuple[Floats, Floats | None]:
    limbs = bones(robot).values()
    ours = [
        states.pos[:, b.link] + rotated(states.quat[:, b.link], b.tip * k)
        for b in limbs
        for k in (0, 1)
    ]
    return np.stack(ours, 1), np.stack(
        [human.joint(j) for b in limbs for j in (b.start, b.end)], 1
    ) if human else None


def jitter(points: Floats) -> float:
    """Return how far (T, K, 3) points stray, as an RMS, from parabolas fitted over five frames."""
    strays = 3 / 35 * np.diff(points, 4, axis=0)
    return float(np.sqrt(3 * np.mean(strays**2))) if len(strays) else 0.0
