"""Join motions end to end, where no one clip has every part of a traversal."""

import hashlib
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from mocap2e1.errors import UserError
from mocap2e1.library import Entry, Source
from mocap2e1.motion import Motion, heading
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import link_states, velocities
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.terrain.classes import classify
from mocap2e1.units import DT, Floats

_BLEND = 6  # frames on each side of a joint
_SEARCH = 30  # frames at each motion's end among which the joint is chosen
_MOST_MISMATCH = 0.15  # m, between the two poses at a joint, over all links
_LEVEL_TOLERANCE = 0.03  # m


class _Part(NamedTuple):
    name: str
    terrain: Terrain
    qpos: Floats


def splice(entries: Sequence[Entry], name: str) -> Entry:
    """Return an unrefined entry that does each entry's motion in turn, on all their obstacles.

    Each motion is moved and turned to go on from the one before. They are blended where, within
    0.6 s of their ends, they are most alike. Flat motion may follow on top of an obstacle.
    """
    if len(entries) < 2:
        raise UserError("Splicing needs two entries or more.")
    robot = entries[0].robot
    for entry in entries:
        if entry.robot != robot:
            raise UserError(f"{entries[0].name} and {entry.name} were made for different robots.")
        if len(entry.motion) < 4 * _BLEND + 2:
            raise UserError(f"{entry.name} is too short to splice: it needs half a second.")
    parts = (_Part(entry.name, entry.terrain, entry.motion.qpos) for entry in entries)
    _, terrain, qpos = reduce(lambda first, second: _join(robot, first, second), parts)
    motion, sources = Motion(qpos), [entry.source for entry in entries]
    return Entry(
        name=name,
        source=Source(
            name=" + ".join(source.name for source in sources),
            sha256=hashlib.sha256("".join(s.sha256 for s in sources).encode()).hexdigest(),
            start=0.0,
            end=motion.duration,
            credit=" ".join(dict.fromkeys(filter(None, (s.credit for s in sources)))),
        ),
        settings={"spliced from": ", ".join(entry.name for entry in entries)},
        robot=robot,
        terrain=terrain,
        derived_class=classify(terrain, qpos[:, :3]),
        retargeted=motion,
    )


def _join(robot: Robot, first: _Part, second: _Part) -> _Part:
    ends = np.arange(len(first.qpos) // 2, len(first.qpos) - _BLEND)[-_SEARCH:]
    starts = np.arange(_BLEND, len(second.qpos) // 2)[:_SEARCH]
    mismatch = cdist(_shapes(robot, first.qpos)[ends], _shapes(robot, second.qpos)[starts])
    row, column = np.unravel_index(mismatch.argmin(), mismatch.shape)
    if mismatch[row, column] > _MOST_MISMATCH:
        raise UserError(
            f"{first.name} does not end as {second.name} begins. Trim them to a moment in which "
            "they stand, or walk, alike."
        )
    end, start = int(ends[row]), int(starts[column])
    moved, lift = _moved_to(robot, second, start, first, end)
    terrain = Terrain(first.terrain.solids + moved.terrain.solids)
    _check_ground(robot, first._replace(qpos=first.qpos[:end]), 0.0, terrain)
    _check_ground(robot, moved._replace(qpos=moved.qpos[start:]), lift, terrain)

    leaving = first.qpos[end - _BLEND : end + _BLEND + 1]
    coming = moved.qpos[start - _BLEND : start + _BLEND + 1]
    share = (1 - np.cos(np.linspace(0, np.pi, len(leaving))))[:, None] / 2
    blend = (1 - share) * leaving + share * coming
    blend[:, 3:7] /= np.linalg.norm(blend[:, 3:7], axis=1, keepdims=True)
    qpos = np.vstack([first.qpos[: end - _BLEND], blend, moved.qpos[start + _BLEND + 1 :]])
    return _Part(second.name, terrain, qpos)


def _moved_to(robot: Robot, part: _Part, frame: int, lead: _Part, at: int) -> tuple[_Part, float]:
    """Return `part` with one frame's feet and heading where `lead` has them, and its rise."""
    own, goal = part.qpos[[frame]], lead.qpos[[at]]
    turn = Rotation.from_euler("z", heading(goal[0]) - heading(own[0]))
    own_feet, goal_feet = _feet(robot, own)[0], _feet(robot, goal)[0]
    matrix = np.eye(4)
    matrix[:3, :3] = turn.as_matrix()
    matrix[:2, 3] = (goal_feet - turn.apply(own_feet)).mean(axis=0)[:2]
    own_level = part.terrain.height(own_feet[:, :2]).max()
    lift = float(lead.terrain.height(goal_feet[:, :2]).max() - own_level)
    if part.terrain.solids and abs(lift) > _LEVEL_TOLERANCE:
        raise UserError(
            f"{lead.name} ends {own_level + lift:.2f} m above the floor, but {part.name} begins "
            f"at {own_level:.2f} m. Convert both with the same --obstacle-height."
        )
    lift = 0.0 if part.terrain.solids else lift
    qpos = part.qpos.copy()
    qpos[:, :3] = turn.apply(qpos[:, :3]) + matrix[:3, 3] + [0, 0, lift]
    quats = (turn * Rotation.from_quat(qpos[:, 3:7], scalar_first=True)).as_quat(scalar_first=True)
    qpos[:, 3:7] = quats * np.copysign(1, quats[frame] @ goal[0, 3:7])
    return _Part(part.name, part.terrain.transformed(matrix), qpos), lift


def _check_ground(robot: Robot, part: _Part, lift: float, terrain: Terrain) -> None:
    """Refuse a part whose feet meet other ground in `terrain` than they had by themselves."""
    feet = _feet(robot, part.qpos)
    expected, found = part.terrain.height(feet[..., :2]) + lift, terrain.height(feet[..., :2])
    inside = feet[..., 2] < np.where(found > expected + _LEVEL_TOLERANCE, found, -np.inf)
    unsupported = found < expected - _LEVEL_TOLERANCE
    for wrong, what in (
        (inside, "runs into another part's obstacle"),
        (unsupported, "walks off the obstacle"),
    ):
        if wrong.any():
            time = np.argmax(wrong.any(axis=1)) * DT
            raise UserError(f"Once spliced, {part.name} {what} after {time:.1f} s. Trim it.")


def _shapes(robot: Robot, qpos: Floats) -> Floats:
    """Return rows whose distance is that between two frames' links, now and 0.15 s later."""
    links = link_states(robot, qpos, velocities(qpos))
    now = links.pos - links.pos[:, :1]
    points = np.concatenate([now, now + 0.15 * links.lin_vel], axis=1)
    unturn = Rotation.from_euler("z", -heading(qpos)[:, None]).as_matrix()
    return np.einsum("nij,nkj->nki", unturn, points).reshape(len(qpos), -1) / points.shape[1] ** 0.5


def _feet(robot: Robot, qpos: Floats) -> Floats:
    return link_states(robot, qpos).pos[:, link_ids(*FEET)]
