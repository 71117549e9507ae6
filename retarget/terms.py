"""What the solver asks of the robot's links. Weights are per metre or radian of error.

A term holds K wishes of one kind, so that it costs one batch of arithmetic.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.retarget.equations import Equations, pushing, turning
from mocap2e1.retarget.penalties import cushion, yielding
from mocap2e1.retarget.vectors import cross, dot, length, square_to
from mocap2e1.units import Floats, Ints

_SLACK = 0.02  # m by which a place may be missed before its pull stops growing
_REST_SLACK, _GRIP_SLACK = 0.004, 0.004  # m, and m per frame
_TERRAIN_FORCE, _OWN_FORCE = 60.0, 15.0


class Term(Protocol):
    def add_to(self, equations: Equations, firmness: float) -> None:
        """Add this term's residuals. Those that stand for hard rules are scaled by `firmness`."""


@dataclass(frozen=True, eq=False)
class Aim:
    """Point unit vectors of links along directions."""

    link: Ints  # (K,)
    vector: Floats  # (K, 3), in the link's axes
    target: Floats  # (K, T, 3)
    weight: Floats  # (K, T)

    @cached_property
    def _sides(self) -> Floats:
        """(2 K, 3): for each vector, two that complete a right-handed frame."""
        return square_to(self.vector).reshape(-1, 3)

    def add_to(self, equations: Equations, firmness: float) -> None:
        links, frames = np.repeat(self.link, 2), equations.frames
        sides = equations.kinematics.vectors(links, self._sides)
        sides *= np.repeat(self.weight[:, frames].T, 2, axis=1)[..., None]
        first, second, target = sides[:, ::2], sides[:, 1::2], _at(self.target, frames)
        errors = np.stack([dot(target, second), -dot(target, first)], axis=-1)
        equations.add(equations.jacobians(links, turning(sides)), errors.reshape(len(frames), -1))


@dataclass(frozen=True, eq=False)
class Reach:
    """Bring points of links to places. A place that is out of reach gives way."""

    link: Ints  # (K,)
    point: Floats  # (K, 3), in the link's frame
    target: Floats  # (K, T, 3)
    weight: Floats  # (K, T, 3), along each of the world's axes

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames = equations.frames
        points = equations.kinematics.points(self.link, self.point)
        miss = points - _at(self.target, frames)
        weight = _at(self.weight, frames) * yielding(length(miss), _SLACK)[..., None]
        wrenches = pushing(points[:, :, None], weight[..., None] * np.eye(3))
        jacobians = equations.jacobians(np.repeat(self.link, 3), _rows(wrenches))
        equations.add(jacobians, _rows(weight * miss))


@dataclass(frozen=True, eq=False)
class Balance:
    """Bring the centre of mass over a place."""

    target: Floats  # (T, 2)
    weight: Floats  # (T,)

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames, kinematics = equations.frames, equations.kinematics
        miss = kinematics.com[:, :2] - self.target[frames]
        weight = (self.weight[frames] * yielding(length(miss), _SLACK))[:, None]
        equations.add(weight[..., None] * kinematics.com_jacobian[:, :2], weight * miss)


@dataclass(frozen=True, eq=False)
class Rest:
    """Hold points of links on planes, and keep them from slipping."""

    link: Ints  # (K,)
    point: Floats  # (K, T, 3), in the link's frame
    half_size: Floats  # (K, 3): the point grows into this box, of which the lowest corner counts
    plane: Floats  # (K, T, 4)
    weight: Floats  # (K, T): zero while the link is free
    grip: Floats  # (K, T): the weight of slipping from each frame to the next
    twist: Floats  # (K, T): the weight of turning on the spot from each frame to the next

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames, kinematics = equations.frames, equations.kinematics
        used = np.flatnonzero(self.weight[:, frames].any(axis=1))
        if not len(used):
            return
        links, picked = self.link[used], np.ix_(used, frames)
        point, plane, weight, grip, twist = (
            array[picked].swapaxes(0, 1)
            for array in (self.point, self.plane, self.weight, self.grip, self.twist)
        )
        origin, rotation, normal = (
            kinematics.origin(links),
            kinematics.rotation(links),
            plane[..., :3],
        )
        corner = self.half_size[used] * np.tanh(dot(rotation.mT, normal[:, :, None]) / 0.1)
        point = point - corner
        here = origin + dot(rotation, point[:, :, None])
        height = dot(here, normal) + plane[..., 3]
        weight = firmness * weight * yielding(height, _REST_SLACK / firmness**2)
        wrenches = pushing(here, weight[..., None] * normal)
        equations.add(equations.jacobians(links, wrenches), weight * height)

        here, after = here[:-1], origin[1:] + dot(rotation[1:], point[:-1, :, None])
        linked, along = equations.linked[:, None], square_to(normal[:-1])
        slip = dot(along, (after - here)[:, :, None])
        grip = firmness * grip[:-1] * linked * yielding(length(slip), _GRIP_SLACK / firmness**2)
        about = ((twist[:-1] * linked)[..., None] * normal[:-1])[:, :, None]
        turn = cross(rotation[:-1].mT, rotation[1:].mT).sum(axis=2, keepdims=True) / 2
        along *= grip[..., None, None]
        jacobians = [
            equations.jacobians(
                np.repeat(links, 3),
                _rows(np.concatenate([pushing(spot[:, :, None], along), turning(about)], axis=2)),
                rows,
            )
            for spot, rows in ((here, slice(-1)), (after, slice(1, None)))
        ]
        errors = np.concatenate([grip[..., None] * slip, dot(about, turn)], axis=2)
        equations.add_change(jacobians[0], jacobians[1], _rows(errors))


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
            force=firmness * np.where(outer, _TERRAIN_FORCE, _OWN_FORCE),
        )
        wrenches = pushing(gaps.point, weight[:, None] * gaps.normal)
        equations.add_gaps(gaps.frame, gaps.link, gaps.other, wrenches, weight * error)


_Batch = TypeVar("_Batch", Aim, Reach, Rest)


def batch(kind: type[_Batch], *wishes: tuple[object, ...]) -> _Batch:
    """Return one term for several wishes, each a tuple of its fields without the K axis."""
    assert len(wishes[0]) == len(fields(kind))
    return kind(*map(np.array, zip(*wishes, strict=True)))


def _at(paths: Floats, frames: Ints) -> Floats:
    return paths[:, frames].swapaxes(0, 1)


def _rows(array: Floats) -> Floats:
    """Merge the axes of (N, K, R, ...) that count wishes and their residuals."""
    return array.reshape(len(array), array.shape[1] * array.shape[2], *array.shape[3:])
