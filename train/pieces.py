"""Cut entries into the pieces that a policy learns from: one for each edge that they cross."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from mocap2e1.labels import labelled
from mocap2e1.library import Entry
from mocap2e1.mirror import mirrored
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import link_states, velocities
from mocap2e1.robot.names import FEET, KNEES, link_ids
from mocap2e1.terrain import Terrain, TerrainClass
from mocap2e1.train.edges import LEAST_RISE, Edge, edges_between
from mocap2e1.units import Bools, Floats

_WIND_UP = {True: 60, False: 40}  # frames before the feet leave, to go up or to go down
_RECOVERY = 35  # frames after they have arrived
_OVERLAP = 25  # frames of the next piece, for a tracker to look ahead to


@dataclass(frozen=True)
class Move:
    """The way over one edge, which lies at x = 0 and is met along +x. All else is in frames."""

    edge: Edge
    launch: int  # it begins
    liftoff: int  # the last foot leaves the old level
    touchdown: int  # the first foot or knee reaches the new one
    finish: int
    end: int  # the next move begins, or the entry ends


@dataclass(frozen=True, eq=False)
class Piece:
    name: str  # of its entry
    terrain_class: TerrainClass
    terrain: Terrain
    motion: Motion
    tracked: Motion  # what its tracker knows how to follow
    move: Move | None = None

    def mirrored(self) -> "Piece":
        """Return the mirror image. It is no move: the policy keeps to one leading leg."""
        terrain, motion = mirrored(self.terrain, self.motion)
        tracked = mirrored(self.terrain, self.tracked)[1]
        return replace(self, terrain=terrain, motion=motion, tracked=tracked, move=None)


def cut(entry: Entry) -> list[Piece]:
    """Return a piece for each step up or down. An entry with none, or with stairs, stays whole."""
    whole = Piece(entry.name, entry.terrain_class, entry.terrain, entry.motion, _tracked(entry))
    moves = _moves(entry) if entry.terrain_class in ("low", "mid", "high") else []
    if not moves:
        return [whole]
    starts = [0, *(move.launch for move in moves[1:])]
    return [_part(entry.robot, whole, *span) for span in zip(moves, starts, strict=True)]


def _tracked(entry: Entry) -> Motion:
    return Motion(entry.motion.qpos) if entry.settings.get("searched") else entry.retargeted


def _moves(entry: Entry) -> list[Move]:
    places, ground, planted = _legs(entry)
    frames, last = np.arange(len(places)), len(places) - 1
    latest = np.maximum.accumulate(planted[:, :2] * frames[:, None])
    levels = np.take_along_axis(ground[:, :2], latest, axis=0)  # that each foot last stood on
    settled = np.flatnonzero(np.ptp(levels, axis=1) < 0.05)
    moves: list[Move] = []
    for left, arrived in pairwise(settled.tolist()):
        before, after = levels[[left, arrived], 0]
        if abs(after - before) < LEAST_RISE:
            continue
        liftoff = _last(_standing_on(before, ground, planted)[:arrived, :2])
        reached = _standing_on(after, ground, planted)[liftoff:].any(axis=1)
        way = places[[liftoff, arrived], :2, :2].mean(axis=1)
        if len(edges := edges_between(entry.terrain, *way)) != 1:
            continue
        launch = max(liftoff - _WIND_UP[bool(after > before)], moves[-1].touchdown if moves else 0)
        if moves:
            moves[-1] = replace(moves[-1], finish=min(moves[-1].finish, launch), end=launch)
        touchdown, finish = liftoff + max(int(reached.argmax()), 1), min(arrived + _RECOVERY, last)
        moves.append(Move(edges[0], launch, liftoff, touchdown, finish, last))
    return moves


def _legs(entry: Entry) -> tuple[Floats, Floats, Bools]:
    """Return the (T, 4, 3) ankles and knees, the ground's height there, and if they rest on it."""
    qpos, links = entry.motion.qpos, link_ids(*FEET, *KNEES)
    states = link_states(entry.robot, qpos, velocities(qpos))
    places, ground = states.pos[:, links], entry.terrain.height(states.pos[:, links, :2])
    slow = np.linalg.norm(states.lin_vel[:, links], axis=-1) < 1.0
    return places, ground, slow & (np.abs(places[..., 2] - ground) < 0.1)


def _standing_on(level: float, ground: Floats, planted: Bools) -> Bools:
    return planted & (np.abs(ground - level) < 0.05)


def _last(flags: Bools) -> int:
    return int(np.flatnonzero(flags.any(axis=1)).max(initial=0))


def _part(robot: Robot, whole: Piece, move: Move, start: int) -> Piece:
    turn, origin = Rotation.from_euler("z", -move.edge.heading), (move.edge.x, move.edge.y, 0)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), -turn.apply(origin)
    terrain = whole.terrain.transformed(matrix)

    def placed(motion: Motion) -> Motion:
        motion = motion[start : move.end + _OVERLAP]
        facing = turn * Rotation.from_quat(motion.qpos[:, 3:7], scalar_first=True)
        position, joints = turn.apply(motion.qpos[:, :3] - origin), motion.qpos[:, 7:]
        qpos = np.hstack([position, facing.as_quat(scalar_first=True), joints])
        if not isinstance(motion, Rollout):
            return Motion(qpos)
        return labelled(
            robot,
            terrain,
            qpos=qpos,
            qvel=np.hstack([turn.apply(motion.qvel[:, :3]), motion.qvel[:, 3:]]),
            ctrl=motion.ctrl,
            torque=motion.torque,
            contact_force=motion.contact_force @ matrix[:3, :3].T,
        )

    times = (move.launch, move.liftoff, move.touchdown, move.finish, move.end)
    local = Move(move.edge._replace(x=0, y=0, heading=0), *(time - start for time in times))
    motion, tracked = placed(whole.motion), placed(whole.tracked)
    return replace(whole, terrain=terrain, motion=motion, tracked=tracked, move=local)
