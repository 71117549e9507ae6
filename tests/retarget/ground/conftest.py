import numpy as np
import pytest

from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.units import FPS

SIDES = {"l": 1, "r": -1}


class Puppet:
    """A 1.75 m person who faces +x, posed by moving the pelvis, toes and hands in turn."""

    TOE, HIP = 0.03, 0.88  # m above the ground

    def __init__(self, level=0.0):
        pose = {"pelvis": np.array([-0.1, 0, level + self.HIP])}
        for side, sign in SIDES.items():
            pose[f"{side}_toe"] = np.array([0, 0.1 * sign, level + self.TOE])
            pose[f"{side}_hand"] = np.array([-0.1, 0.25 * sign, level + 0.8])
        self.paths = {name: [place] for name, place in pose.items()}
        self.swing = "l"
        self.wait(0.5)

    def at(self, name):
        return self.paths[name][-1]

    @property
    def time(self):
        return (len(self.paths["pelvis"]) - 1) / FPS

    def move(self, seconds, planted=(), **shifts):
        """Ease parts by (3,) shifts, or along (T, 3) ones. Free hands go with the pelvis."""
        share = np.linspace(0, 1, round(seconds * FPS) + 1)[1:, None]
        for name, path in self.paths.items():
            carried = name.endswith("hand") and name not in planted
            shift = np.array(shifts.get(name, shifts.get("pelvis", 0) if carried else 0))
            eased = shift if shift.ndim == 2 else shift * share**2 * (3 - 2 * share)
            path += list(path[-1] + eased)
        return self

    def wait(self, seconds):
        return self.move(seconds)

    def step(self, ahead=0.55, rise=0.0, **hands):
        """Set the next foot down ahead of the other, and so much higher."""
        swing, self.swing = f"{self.swing}_toe", "r" if self.swing == "l" else "l"
        stance = self.at(f"{self.swing}_toe")
        forward, _, up = stance + np.array([ahead, 0, rise]) - self.at(swing)
        share = np.linspace(0, 1, 26)[1:]
        across = np.interp(share, [0.2, 0.8], [0, 1])
        clearance = max(rise, 0, stance[2] - self.at(swing)[2] - up) + min(-rise, 0) + 0.08
        heights = np.interp(share, [0, 0.3, 0.7, 1], [0, *[max(up, 0) + clearance] * 2, up])
        path = np.column_stack([forward * across, 0 * share, heights])
        hips = stance + np.array([ahead / 2 - 0.1, -stance[1], min(rise, 0) + self.HIP - self.TOE])
        hips = np.outer(np.linspace(0, 1, 31)[1:], hips - self.at("pelvis"))
        return self.move(0.6, pelvis=hips, **{swing: np.vstack([path, *[path[-1]] * 5])}, **hands)

    def walk(self, steps, ahead=0.55, rise=0.0):
        for _ in range(steps):
            self.step(ahead, rise)
        return self

    def cross(self, height):
        """Walk onto a box, over it and off it."""
        return self.walk(3).step(0.7, height).step(0.3).step(0.7, -height).walk(3)

    def stop(self):
        return self.step(0).wait(0.5)

    def jump(self, ahead, rise=0.0, tuck=0.0):
        """Fly for 0.7 s. `tuck` folds the legs so that the toes hover at that height."""
        time = np.linspace(0, 0.7, 36)[1:]
        arc = np.outer(time / 0.7, (ahead, 0, rise))
        arc[:, 2] += 9.81 / 2 * time * (0.7 - time)
        feet = np.minimum(arc * (1, 1, 3), (9, 9, tuck)) if tuck else arc
        self.move(0.3, pelvis=(0, 0, -0.2)).move(0.14, pelvis=(0, 0, 0.2))
        self.move(0.7, pelvis=arc, l_toe=feet, r_toe=feet)
        return self.move(0.14, pelvis=(0, 0, -0.2)).move(0.3, pelvis=(0, 0, 0.2))

    def motion(self, drift=0.0, yaw=0.0):
        """Return the motion, turned about the origin and rising by `drift` m/s."""
        at = {name: np.array(path) for name, path in self.paths.items()}
        for joint, height in {"spine": 0.25, "neck": 0.5, "head": 0.65}.items():
            at[joint] = at["pelvis"] + (0, 0, height)
        for side, sign in SIDES.items():
            hip = at["pelvis"] + (0, 0.09 * sign, 0)
            ankle = at[f"{side}_toe"] + (-0.13, 0, 0.055)
            leg = hip - ankle
            span = np.linalg.norm(leg, axis=1, keepdims=True)
            bend = np.sqrt(np.maximum(0.41**2 - span**2 / 4, 0))
            knee = ankle + leg / 2 + np.cross((0, 1, 0), leg / span) * bend
            shoulder, hand = at["neck"] + (0, 0.18 * sign, 0), at[f"{side}_hand"]
            limbs = {"hip": hip, "knee": knee, "ankle": ankle, "shoulder": shoulder}
            limbs |= {"elbow": (shoulder + hand) / 2, "wrist": hand + 0.13 * (shoulder - hand)}
            at |= {f"{side}_{name}": path for name, path in limbs.items()}
        cos, sin = np.cos(yaw), np.sin(yaw)
        positions = np.stack([at[joint] for joint in JOINTS], axis=1)
        positions = positions @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        positions[..., 2] += drift * np.arange(len(positions))[:, None] / FPS
        return HumanMotion(positions)


@pytest.fixture(scope="session")
def puppet():
    return Puppet


@pytest.fixture(scope="session")
def tops():
    """Gives the heights of a stretch's solids, lowest first."""
    return lambda stretch: sorted(solid.vertices[:, 2].max() for solid in stretch.terrain.solids)
