"""How much a motion looks like the person's."""

import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.measures.bones import bones
from mocap2e1.measures.collisions import Poses
from mocap2e1.robot import Robot
from mocap2e1.units import Floats


def robot_limbs(robot: Robot, poses: Poses) -> Floats:
    """Return the (T, 8, 2, 3) ends of the robot's `bones`."""
    ends = [(poses.origin[:, b.link], poses.point(b.link, b.tip)) for b in bones(robot).values()]
    return np.moveaxis(np.array(ends), 2, 0)


def human_limbs(robot: Robot, human: HumanMotion) -> Floats:
    """Return the (T, 8, 2, 3) ends of the same bones in a person."""
    ends = [(human.joint(bone.start), human.joint(bone.end)) for bone in bones(robot).values()]
    return np.moveaxis(np.array(ends), 2, 0)


def limb_errors(ours: Floats, theirs: Floats) -> Floats:
    """Return the (T, 8) angles between two sets of limbs."""
    a, b = (limbs[..., 1, :] - limbs[..., 0, :] for limbs in (ours, theirs))
    return np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1))


def jitter(points: Floats) -> float:
    """Return how far (T, ..., 3) points stray, as an RMS, from parabolas through five frames."""
    strays = 3 / 35 * np.diff(points, 4, axis=0)
    return float(np.sqrt(3 * np.mean(strays**2))) if len(strays) else 0.0
