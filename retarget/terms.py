"""The residuals of the wishes. A term takes all those of one kind as one batch of arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mocap2e1.retarget.equations import Equations, pushing, turning
from mocap2e1.retarget.penalties import cushion, yielding
from mocap2e1.retarget.vectors import cross, dot, length, square_to
from mocap2e1.retarget.wishes import Aim, Reach, Rest, Stay, Wish
from mocap2e1.units import Floats

_SLACK = 0.02  # m by which a place may be missed before its pull stops growing
_REST_SLACK = 0.004  # the same for the height of a resting limb
_OUT_OF_REACH = 0.15  # m above its plane, beyond which a limb that is not firm stops trying
_SLIP = 0.0018  # m in one frame, beyond which a firm rest is broken
_LEVEL = 0.003  # m of tilt over which a box's lowest point moves from its middle to its edge
_RIM_CUSHION = 0.03  # m


class Term(Protocol):
    def add_to(self, equations: Equations, firmness: float) -> None:
        """Add this term's residuals. Those that stand for hard rules are scaled by `firmness`."""


def terms_of(wishes: Sequence[Wish]) -> list[Term]:
    kinds: dict[type, Any] = {Aim: Aims, Reach: Reaches, Rest: Rests, Stay: Stays}
    groups = {kind: [wish for wish in wishes if isinstance(wish, kind)] for kind in kinds}
    return [kinds[kind](group) for kind, group in groups.items() if group]


class Aims:
    """An aim misses by two small turns, about the axes that are square to its vector."""

    def __init__(self, aims: Sequence[Aim]) -> None:
        links, vectors, self._target, weight = _stacked(aims, paths=(2, 3))
        self._links, self._weight = np.repeat(links, 2), np.repeat(weight, 2, axis=1)
        self._sides = square_to(vectors).reshape(-1, 3)

    def add_to(self, equations: Equations, firmness: float) -> None:
        sides = equations.kinematics.vectors(self._links, self._sides)
        sides *= self._weight[equations.frames, :, None]
        target = self._target[equations.frames]
        errors = np.stack([dot(target, sides[:, 1::2]), -dot(target, sides[:, ::2])], axis=-1)
        equations.add(equations.jacobians(self._links, turning(sides)), _rows(errors))


class Reaches:
    def __init__(self, reaches: Sequence[Reach]) -> None:
        self._links, self._points, self._target, self._weight = _stacked(reaches, paths=(2, 3))

    def add_to(self, equations: Equations, firmness: float) -> None:
        points = equations.kinematics.points(self._links, self._points)
        miss = points - self._target[equations.frames]
        level, upward = length(miss[..., :2]), miss[..., 2]  # one gives way without the other
        weight = self._weight[equations.frames] * yielding(
            np.dstack([level, level, upward]), _SLACK
        )
        wrenches = pushing(points[:, :, None], weight[..., None] * np.eye(3))
        jacobians = equations.jacobians(np.repeat(self._links, 3), _rows(wrenches))
        equations.add(jacobians, _rows(weight * miss))


class Rests:
    def __init__(self, rests: Sequence[Rest]) -> None:
        links, centre, half_size, firm, *self._paths = _stacked(rests, paths=(4, 5, 6, 7, 8))
        self._links, self._centre, self._half_size, self._firm = links, centre, half_size, firm

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames, kinematics, early = equations.frames, equations.kinematics, min(firmness, 1)
        used = np.flatnonzero(self._firm | self._paths[1][frames].any(axis=0))
        plane, weight, travel, grip, twist = (path[frames[:, None], used] for path in self._paths)
        links, firm, normal = self._links[used], self._firm[used], plane[..., :3]
        origin, rotation = kinematics.origin(links), kinematics.rotation(links)
        half_size = self._half_size[used] * (weight > 0)[..., None]
        corner = half_size * np.tanh(half_size * dot(rotation.mT, normal[:, :, None]) / _LEVEL)
        lowest = self._centre[used] - corner
        here = origin + dot(rotation, lowest[:, :, None])

        height = dot(here, normal) + plane[..., 3]
        hope = np.where(firm, 1, yielding(height, _OUT_OF_REACH / early))
        weight *= early * hope * yielding(height, _REST_SLACK / early**2)
        wrenches = pushing(here, weight[..., None] * normal)
        equations.add(equations.jacobians(links, wrenches), weight * height)

        here, after = here[:-1], origin[1:] + dot(rotation[1:], lowest[:-1, :, None])
        along, about = square_to(normal[:-1]), normal[:-1, :, None]
        slip = dot(along, (after - here - travel[:-1])[:, :, None])
        turn = dot(about, cross(rotation[:-1].mT, rotation[1:].mT).sum(axis=2, keepdims=True) / 2)
        planted = firm & (weight[:-1] * weight[1:] > 0)
        lever = length(half_size - np.abs(corner))[:-1]  # from the lowest point to a corner
        skates = planted & (length(slip) + lever * np.abs(turn[..., 0]) > _SLIP)
        equations.unmet[:-1] |= skates.any(axis=1) & equations.linked
        hardness = np.where(planted, min(firmness, firmness**0.5), np.where(firm, 1, early))
        hardness *= equations.linked[:, None] * hope[:-1] ** 2
        grip, twist = ((hardness * weights[:-1])[..., None] for weights in (grip, twist))
        along, spins = along * grip[..., None], turning(about * twist[..., None])

        def jacobians(spot: Floats, rows: slice) -> Floats:
            wrenches = np.concatenate([pushing(spot[:, :, None], along), spins], axis=2)
            return equations.jacobians(np.repeat(links, 3), _rows(wrenches), rows)

        errors = _rows(np.concatenate([grip * slip, twist * turn], axis=2))
        equations.add_change(jacobians(here, slice(-1)), jacobians(after, slice(1, None)), errors)


@dataclass(frozen=True, eq=False)
class Stays:
    stays: Sequence[Stay]

    def add_to(self, equations: Equations, firmness: float) -> None:
        found = []
        for link, point, frames, rim, force in self.stays:
            first, stop = np.searchsorted(equations.frames, (frames.start, frames.stop))
            if first < stop:
                spots = equations.kinematics.path(link, point, slice(first, stop))
                spare = -(spots @ rim[:, :3].T + rim[:, 3])
                rows, sides = np.nonzero(spare < 2 * _RIM_CUSHION)
                spare = spare[rows, sides]
                weight, error = cushion(spare, _RIM_CUSHION, force * min(firmness, 1))
                weight *= yielding(np.minimum(spare, 0), _SLACK)
                pushes = -weight[:, None] * rim[sides, :3]
                found.append(
                    (first + rows, np.full(len(rows), link), spots[rows], pushes, weight * error)
                )
        if found:
            rows, links, spots, pushes, errors = map(np.concatenate, zip(*found, strict=True))
            equations.add_gaps(rows, links, pushing(spots, pushes), errors)


@dataclass(frozen=True, eq=False)
class Balance:
    """Bring the centre of mass over a place. By default, rather let go of a hold than topple."""

    target: Floats  # (T, 2)
    weight: float = 25.0
    slack: float = 0.05  # m

    def eased(self) -> "Balance":
        """Return one that gives way to the holds."""
        return Balance(self.target, 16.0, _SLACK)

    def add_to(self, equations: Equations, firmness: float) -> None:
        frames, kinematics = equations.frames, equations.kinematics
        miss = kinematics.com[:, :2] - self.target[frames]
        weight = (self.weight * yielding(length(miss), self.slack))[:, None]
        equations.add(weight[..., None] * kinematics.com_jacobian[:, :2], weight * miss)


def _stacked(wishes: Sequence[Wish], paths: tuple[int, ...]) -> list[NDArray[Any]]:
    """Return each field of K wishes as one array: (T, K, ...) for `paths`, else (K, ...)."""
    return [
        np.stack(values, axis=int(field in paths))
        for field, values in enumerate(zip(*wishes, strict=True))
    ]


def _rows(array: Floats) -> Floats:
    """Merge the axes of (N, K, R, ...) that count wishes and their residuals."""
    return array.reshape(len(array), array.shape[1] * array.shape[2], *array.shape[3:])
