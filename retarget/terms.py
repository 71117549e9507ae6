"""What the solver asks of the robot's links. Weights are per metre or radian of error."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.retarget.equations import Equations, pushing, turning
from mocap2e1.retarget.penalties import cushion, yielding
from mocap2e1.retarget.vectors import cross, dot
from mocap2e1.units import Floats

_AXES = np.eye(3)


class Term(Protocol):
    def add_to(self, equations: Equations, firmness: float) -> None:
        """Add this term's residuals. Those that stand for hard rules are scaled by `firmness`."""


@dataclass(frozen=True, eq=False)
class Aim:
    """Point a unit vector of a link along a direction."""

    link: int
    vector: Floats  # (3,), in the link's axes
    target: Floats  # (T, 3)
    weight: Floats  # (T,)

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames = equations.frames
        vector, weight = equations.kinematics.rotation(self.link) @ self.vector, self.weight[frames]
        wrenches = turning(cross((weight[:, None] * vector)[:, None], _AXES))
        errors = weight[:, None] * (vector - self.target[frames])
        equations.add_link(np.arange(len(frames)), self.link, wrenches, errors)


@dataclass(frozen=True, eq=False)
class Reach:
    """Bring a point of a link to a place."""

    link: int
    point: Floats  # (3,), in the link's frame
    target: Floats  # (T, 3)
    weight: Floats  # (T, 3), along each of the world's axes

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames, kinematics = equations.frames, equations.kinematics
        point = kinematics.origin(self.link) + kinematics.rotation(self.link) @ self.point
        miss = point - self.target[frames]
        weight = self.weight[frames] * yielding(np.sqrt(dot(miss, miss)), 0.02)[:, None]
        wrenches, errors = pushing(point[:, None], weight[:, None] * _AXES), weight * miss
        equations.add_link(np.arange(len(frames)), self.link, wrenches, errors)


@dataclass(frozen=True, eq=False)
class Balance:
    """Bring the centre of mass over a place."""

    target: Floats  # (T, 2)
    weight: Floats  # (T,)

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames, kinematics = equations.frames, equations.kinematics
        miss = kinematics.com[:, :2] - self.target[frames]
        weight = (self.weight[frames] * yielding(np.sqrt(dot(miss, miss)), 0.02))[:, None]
        errors = weight * miss
        equations.add_dense(weight[..., None] * kinematics.com_jacobian[:, :2], errors)


@dataclass(frozen=True, eq=False)
class Rest:
    """Hold a point of a link at some height over a plane, and keep it from slipping."""

    link: int
    point: Floats  # (T, 3), in the link's frame
    half_size: Floats  # (3,): the point grows into this box, of which the lowest corner counts
    plane: Floats  # (T, 4), raised by the height
    weight: Floats  # (T,): zero while the link is free
    grip: Floats  # (T,): the weight of slipping from each frame to the next
    twist: Floats  # (T,): the weight of turning on the spot from each frame to the next

    def add_to(self, equations: Equations, firmness: float) -> None:
        self._add_height(equations, firmness)
        self._add_slip(equations, firmness)

    def _add_height(self, equations: Equations, firmness: float) -> None:
        rows = np.flatnonzero(self.weight[equations.frames])
        frames, rotation = equations.frames[rows], equations.kinematics.rotation(self.link, rows)
        normal, weight = self.plane[frames, :3], firmness * self.weight[frames]
        tilt = np.einsum("nij,ni->nj", rotation, normal)
        local = self.point[frames] - self.half_size * np.tanh(tilt / 0.1)
        point = equations.kinematics.origin(self.link, rows) + dot(rotation, local[:, None])
        height = dot(point, normal) + self.plane[frames, 3]
        weight *= yielding(height, 0.004 / firmness**2)
        errors = weight * height
        equations.add_link(rows, self.link, pushing(point, weight[:, None] * normal), errors)

    def _add_slip(self, equations: Equations, firmness: float) -> None:
        rows = np.flatnonzero(self.grip[equations.frames[:-1]] * equations.linked)
        frames, kinematics = equations.frames[rows], equations.kinematics
        normal = self.plane[frames, None, :3]
        along = firmness * self.grip[frames, None, None] * (_AXES - normal * normal.mT)
        about = self.twist[frames, None, None] * normal
        wrenches, points, rotations = [], [], []
        for moment in (rows, rows + 1):
            rotations.append(kinematics.rotation(self.link, moment))
            point = kinematics.origin(self.link, moment) + dot(
                rotations[-1], self.point[frames, None]
            )
            points.append(point[:, None])
            wrenches.append(np.hstack([pushing(points[-1], along), turning(about)]))
        turn = cross(rotations[0].mT, rotations[1].mT).sum(axis=1, keepdims=True) / 2
        errors = np.hstack([dot(along, points[1] - points[0]), dot(about, turn)])
        equations.add_slip(rows, self.link, *wrenches, errors)


@dataclass(frozen=True, eq=False)
class Clear:
    """Keep the robot's shapes out of the terrain and out of each other."""

    collider: Collider
    least: Floats  # (T, 25): each link's distance from the terrain
    depth: Floats  # (T, 25): how much further out its cushion starts
    own_depth: Floats  # (25, 25): the cushions between links

    def add_to(self, equations: Equations, firmness: float) -> None:
        gaps = self.collider.gaps(equations.qpos)
        outer, where = gaps.other == TERRAIN, (equations.frames[gaps.frame], gaps.link)
        weight, error = cushion(
            spare=gaps.distance - outer * self.least[where],
            depth=np.where(outer, self.depth[where], self.own_depth[gaps.link, gaps.other]),
            force=firmness * np.where(outer, 60.0, 15.0),
        )
        wrenches = pushing(gaps.point, weight[:, None] * gaps.normal)
        equations.add_link(gaps.frame, gaps.link, wrenches, weight * error, gaps.other)
