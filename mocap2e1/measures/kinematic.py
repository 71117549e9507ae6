"""How well a motion sits on its terrain, judged on MuJoCo's own collision shapes."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.collisions import TERRAIN, Collider, Gaps
from mocap2e1.measures.likeness import jitter, landmarks, limb_errors, rotated
from mocap2e1.measures.surfaces import LIMB_LINKS, find_holds, touching
from mocap2e1.motion import Motion
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.robot.kinematics import LinkStates, link_states
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Floats

TOUCHING = 0.003  # m from a surface, within which a foot can skate
SUPPORTING = 0.01  # m, within which a shape counts as support
KEPT = 0.02  # m, within which a limb keeps the person's contact
SKATING_SPEED = 0.1  # m/s


@dataclass(frozen=True, eq=False)
class FrameMeasures:
    """The measures of each frame, from which `measure` makes its totals."""

    terrain_distance: Floats  # (T, 25): of each link, negative inside; at most `KEPT`
    self_penetration: Floats  # (T, 25): how deep each link is in another
    foot_down: Bools  # (T, 2): `TOUCHING` in this frame and the next
    skating: Bools  # (T, 2)
    range_use: Floats  # (T, 23): 0 in the middle of a joint's range, 1 at either end
    speed_use: Floats  # (T, 23): on the way to the next frame, as a share of the limit
    gaps: Gaps  # to the terrain

    @property
    def penetration(self) -> Floats:
        return np.maximum(-self.terrain_distance.min(axis=1), 0)

    @property
    def supported(self) -> Bools:
        return self.terrain_distance.min(axis=1) <= SUPPORTING


def frame_measures(robot: Robot, terrain: Terrain, qpos: Floats) -> FrameMeasures:
    """Measure each of (T, 30) poses, whether retargeted or simulated."""
    gaps = Collider(robot, terrain, reach=KEPT, own_reach=0.0).gaps(qpos)
    outer, inner = gaps.where(gaps.other == TERRAIN), gaps.where(gaps.other != TERRAIN)
    distance, depth = (
        np.full((len(qpos), len(LINK_NAMES)), KEPT),
        np.zeros((len(qpos), len(LINK_NAMES))),
    )
    np.minimum.at(distance, (outer.frame, outer.link), outer.distance)
    for links in (inner.link, inner.other):
        np.maximum.at(depth, (inner.frame, links), -inner.distance)
    states, feet = link_states(robot, qpos), link_ids(*FEET)
    down = distance[:, feet] <= TOUCHING
    down &= np.vstack([down[1:], [False, False]])
    slip = np.column_stack([_slowest_slip(outer, states, foot) for foot in feet])
    angles, (low, high) = qpos[:, 7:], robot.ranges.T
    return FrameMeasures(
        terrain_distance=distance,
        self_penetration=depth,
        foot_down=down,
        skating=down & (slip > SKATING_SPEED),
        range_use=np.abs(2 * angles - low - high) / (high - low),
        speed_use=np.abs(np.diff(angles, axis=0, append=angles[-1:])) / DT / robot.velocity,
        gaps=outer,
    )


def measure(
    robot: Robot,
    terrain: Terrain,
    motion: Motion,
    human: HumanMotion | None = None,
    contacts: Contacts | None = None,
) -> dict[str, float]:
    """Return a motion's measures, in metres, radians and shares of 1.

    Those that compare it with the person need `human` and `contacts`, in the robot's metres and
    frame for frame.
    """
    frames, states = frame_measures(robot, terrain, motion.qpos), link_states(robot, motion.qpos)
    found = {
        "penetration": frames.penetration.max(),
        "self_penetration": frames.self_penetration.max(),
        "skating": frames.skating.sum() / max(frames.foot_down.sum(), 1),
        "support": frames.supported.mean(),
        "range_use": frames.range_use.max(),
        "speed_use": frames.speed_use.max(),
    }
    points, theirs = landmarks(robot, states, human)
    found["jitter"] = jitter(points)
    if human and theirs is not None:
        found["source_jitter"] = jitter(theirs)
        found["limb_error"] = limb_errors(robot, states, human).mean()
    if human and contacts:
        wanted, kept = contacts_kept(frames.gaps, terrain, human, contacts)
        found["source_support"] = contacts.touching.any(axis=1).mean()
        found["contact_kept"] = kept.sum() / wanted.sum() if wanted.any() else 1.0
    return {name: float(value) for name, value in found.items()}


def contacts_kept(
    gaps: Gaps, terrain: Terrain, human: HumanMotion, contacts: Contacts
) -> tuple[Bools, Bools]:
    """Return where each of `LIMB_LINKS` should rest on a face, and where it does: both (T, 6)."""
    wanted = np.column_stack([touching(contacts, limb) for limb in LIMB_LINKS])
    kept, on_terrain = np.zeros_like(wanted), gaps.point - gaps.normal * gaps.distance[:, None]
    for hold in find_holds(human, contacts, terrain):
        if hold.limb in LIMB_LINKS:
            rows = slice(*np.searchsorted(gaps.frame, [hold.frames.start, hold.frames.stop]))
            on_face = np.abs(on_terrain[rows] @ hold.plane[:3] + hold.plane[3]) < TOUCHING
            frames = gaps.frame[rows][on_face & (gaps.link[rows] == LIMB_LINKS[hold.limb])]
            kept[frames, list(LIMB_LINKS).index(hold.limb)] = True
    return wanted, kept


def _slowest_slip(gaps: Gaps, states: LinkStates, foot: int) -> Floats:
    """Return the (T,) speeds along the surface of a foot's slowest touching point; inf for none."""
    count = len(states.pos)
    gaps = gaps.where((gaps.link == foot) & (gaps.distance <= TOUCHING) & (gaps.frame < count - 1))
    pos, quat = states.pos[:, foot], states.quat[:, foot]
    local = rotated(quat[gaps.frame] * [1, -1, -1, -1], gaps.point - pos[gaps.frame])
    move = pos[gaps.frame + 1] + rotated(quat[gaps.frame + 1], local) - gaps.point
    slowest = np.full(count, np.inf)
    np.minimum.at(slowest, gaps.frame, np.linalg.norm(np.cross(move, gaps.normal), axis=1) / DT)
    return slowest
