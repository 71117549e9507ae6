"""How well a motion of the E1 sits on its terrain, judged on MuJoCo's own collision shapes."""

from dataclasses import dataclass

import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.measures.collisions import TERRAIN, Collider, Gaps, Poses
from mocap2e1.measures.footing import KEPT, SUPPORTING, contacts_kept, overhang, skating, sole_tilts
from mocap2e1.measures.likeness import human_limbs, jitter, limb_errors, robot_limbs
from mocap2e1.measures.surfaces import LIMB_LINKS, Hold, find_holds
from mocap2e1.motion import Motion
from mocap2e1.robot import LINK_NAMES, Robot
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Floats


@dataclass(frozen=True, eq=False)
class FrameMeasures:
    """The measures of each frame, from which `measure` makes its totals."""

    terrain_distance: Floats  # (T, 25): of each link, negative inside; at most `KEPT`
    self_penetration: Floats  # (T, 25): how deep each link is in another
    foot_down: Bools  # (T, 2): touching in this frame and the next
    skating: Bools  # (T, 2)
    range_use: Floats  # (T, 23): 0 in the middle of a joint's range, 1 at either end
    speed_use: Floats  # (T, 23): on the way to the next frame, as a share of the limit
    gaps: Gaps  # to the terrain
    poses: Poses

    @property
    def penetration(self) -> Floats:
        return np.maximum(-self.terrain_distance.min(axis=1), 0)

    @property
    def supported(self) -> Bools:
        return self.terrain_distance.min(axis=1) <= SUPPORTING


def frame_measures(robot: Robot, terrain: Terrain, qpos: Floats) -> FrameMeasures:
    """Measure each of (T, 30) poses, whether retargeted or simulated."""
    collider = Collider(robot, terrain, reach=KEPT, own_reach=0.0)
    gaps, poses = collider.gaps(qpos), collider.poses(qpos)
    outer, inner = gaps.where(gaps.other == TERRAIN), gaps.where(gaps.other != TERRAIN)
    distance, depth = (np.full((len(qpos), len(LINK_NAMES)), value) for value in (KEPT, 0.0))
    np.minimum.at(distance, (outer.frame, outer.link), outer.distance)
    for links in (inner.link, inner.other):
        np.maximum.at(depth, (inner.frame, links), -inner.distance)
    down, skates = np.stack([skating(outer, poses, foot) for foot in link_ids(*FEET)], axis=-1)
    angles, (low, high) = qpos[:, 7:], robot.ranges.T
    return FrameMeasures(
        terrain_distance=distance,
        self_penetration=depth,
        foot_down=down,
        skating=skates,
        range_use=np.abs(2 * angles - low - high) / (high - low),
        speed_use=np.abs(np.diff(angles, axis=0, append=angles[-1:])) / DT / robot.velocity,
        gaps=outer,
        poses=poses,
    )


def measure(
    robot: Robot,
    terrain: Terrain,
    motion: Motion,
    human: HumanMotion | None = None,
    contacts: Contacts | None = None,
) -> dict[str, float]:
    """Return a motion's measures, in metres, radians and shares of 1. docs/retargeting.md has them.

    Those that compare it with the person need `human` and `contacts`, in the robot's metres and
    frame for frame.
    """
    holds = find_holds(human, contacts, terrain) if human and contacts else []
    return totals(
        robot, terrain, frame_measures(robot, terrain, motion.qpos), human, contacts, holds
    )


def totals(
    robot: Robot,
    terrain: Terrain,
    frames: FrameMeasures,
    human: HumanMotion | None,
    contacts: Contacts | None,
    holds: list[Hold],
) -> dict[str, float]:
    """Like `measure`, for one who has its parts at hand."""
    limbs = robot_limbs(robot, frames.poses)
    found = {
        "penetration": frames.penetration.max(),
        "self_penetration": frames.self_penetration.max(),
        "skating": frames.skating.sum() / max(frames.foot_down.sum(), 1),
        "support": frames.supported.mean(),
        "range_use": frames.range_use.max(),
        "speed_use": frames.speed_use.max(),
        "off_balance": _mean(overhang(robot, terrain, frames.gaps, frames.poses) > SUPPORTING),
        "jitter": jitter(limbs),
    }
    if human:
        theirs = human_limbs(robot, human)
        found["source_jitter"] = jitter(theirs)
        found["limb_error"] = limb_errors(limbs, theirs).mean()
    if human and contacts:
        wanted, kept = contacts_kept(frames.gaps, contacts, holds, LIMB_LINKS)
        found["source_support"] = contacts.touching.any(axis=1).mean()
        found["contact_kept"] = 1 - _mean(~kept[wanted])
        found["sole_tilt"] = _mean(sole_tilts(frames.poses, contacts, holds, LIMB_LINKS))
    return {name: float(value) for name, value in found.items()}


def _mean(values: Floats | Bools) -> float:
    return float(values.mean()) if values.size else 0.0
