"""Marks drawn over a motion: contacts, forces, trails, the height scan, the depth image."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap2e1.contacts import SITES
from mocap2e1.motion import Rollout, heading
from mocap2e1.robot import LINK_NAMES
from mocap2e1.robot.kinematics import link_states
from mocap2e1.robot.names import FEET, HANDS, link_ids
from mocap2e1.terrain import SCAN_GRID
from mocap2e1.units import FPS, Floats
from mocap2e1.viz import palette
from mocap2e1.viz.palette import Color
from mocap2e1.viz.shapes import rotation_matrices
from mocap2e1.viz.style import Overlay
from mocap2e1.viz.take import HUMAN, Take

THICKNESS = 0.014
"""Of every mark, m."""

_TOUCH = 0.01  # m
_ARROW_PER_WEIGHT, _LONGEST_ARROW = 0.5, 1.5  # m
_RING = 0.09 * np.exp(2j * np.pi * np.arange(17) / 16)
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_TRAIL_FRAMES = FPS * 4 // 5
_MOST_VERTICES = 600  # per link; the vendor's meshes have far more


class Marks(NamedTuple):
    segments: Floats  # (N, 2, 3), world
    colors: Floats  # (N, 3), 0 to 255


def marks(take: Take, actor: str, frame: int, overlays: Collection[Overlay]) -> Marks:
    """Return the line segments of those overlays that apply to an actor."""
    frame = take.clamp(actor, frame)
    drawn = [
        m for name, draw in _DRAW.items() if name in overlays for m in draw(take, actor, frame)
    ]
    return Marks(
        np.concatenate([np.empty((0, 2, 3)), *(m.segments for m in drawn)]),
        np.concatenate([np.empty((0, 3)), *(m.colors for m in drawn)]),
    )


def depth_picture(take: Take, actor: str, frame: int) -> NDArray[np.uint8]:
    """Return the (24, 24, 3) view of a robot's depth camera: yellow is near, and purple far."""
    from mocap2e1.sim.depth import depth_image  # brings MuJoCo

    qpos = take.motions[actor].qpos[take.clamp(actor, frame)]
    depth, (near, far) = (
        depth_image(take.robot, take.terrain, qpos[None])[0],
        take.robot.camera.range,
    )
    return palette.ramp(np.log(far / depth) / np.log(far / near)).astype(np.uint8)


def _contacts(take: Take, actor: str, frame: int) -> Iterator[Marks]:
    """A ring where each limb touches, with an arrow for its force if the motion was simulated."""
    if actor == HUMAN:
        if take.human and take.contacts:
            for site, joint in SITES.items():
                if take.contacts.site(site)[frame]:
                    yield _ring(take, take.human.joint(joint)[frame], palette.HUMAN, scale=0.6)
        return
    motion, (pos, quat) = take.motions[actor], take.pose(actor, frame)
    forces = motion.contact_force[frame] if isinstance(motion, Rollout) else np.zeros_like(pos)
    for link in np.flatnonzero(take.terrain.signed_distance(pos) < 0.55):
        corners = take.figure(actor).parts[link].vertices
        points = corners[:: len(corners) // _MOST_VERTICES + 1] @ rotation_matrices(quat[link]).T
        gaps = take.terrain.signed_distance(points + pos[link])
        if len(gaps) and (gaps.min() < _TOUCH or forces[link].any()):
            place = pos[link] + points[gaps < gaps.min() + _TOUCH / 2].mean(axis=0)
            yield _ring(take, place, _side_color(LINK_NAMES[link]))
            if forces[link].any():
                yield _arrow(place, forces[link] / (9.81 * take.robot.mass) * _ARROW_PER_WEIGHT)


def _trails(take: Take, actor: str, frame: int) -> Iterator[Marks]:
    """The recent paths of the feet and hands, fading with age."""
    recent = slice(max(frame - _TRAIL_FRAMES, 0), frame + 1)
    if take.human and actor == HUMAN:
        paths = {n: take.human.joint(n)[recent] for n in ("l_toe", "r_toe", "l_hand", "r_hand")}
    else:
        links, paths = link_states(take.robot, take.motions[actor].qpos[recent]), {}
        for link in link_ids(*FEET, *HANDS):
            tip = rotation_matrices(links.quat[:, link]) @ take.robot.links[link].hull[-1].position
            paths[LINK_NAMES[link]] = links.pos[:, link] + tip
    for name, path in paths.items():
        age = np.arange(len(path) - 1)[::-1, None] / _TRAIL_FRAMES
        yield _line(path, (1 - age) * _side_color(name) + age * palette.FLOOR)


def _scan(take: Take, actor: str, frame: int) -> Iterator[Marks]:
    """A pin at each point of the height scan, coloured by its height below the base."""
    if actor == HUMAN:
        return
    qpos = take.motions[actor].qpos[frame]
    heights = take.terrain.height_scan(qpos[None])[0]
    around = (SCAN_GRID @ [1, 1j]) * np.exp(1j * heading(qpos))
    points = qpos[:3] + np.column_stack([around.real, around.imag, heights])
    pins = points[:, None] + np.array([(0, 0, 0.004), (0, 0, 0.02)])
    yield Marks(pins, palette.ramp((heights + 1.2) / 1.4))


def _support(take: Take, actor: str, frame: int) -> Iterator[Marks]:
    """The footprint of each support candidate that a hand or a knee can reach, by its side."""
    from mocap2e1.train.candidates import within_reach  # brings torch

    if actor == HUMAN or not take.terrain.solids:
        return
    (pos, _), qpos = take.pose(actor, frame), take.motions[actor].qpos[frame]
    for limb, end, points in within_reach(take.terrain, pos, heading(qpos[None])):
        outline = np.column_stack([_SQUARE * limb.footprint, np.full(len(_SQUARE), THICKNESS / 2)])
        for point in points:
            yield _line(point + outline, np.array(_side_color(end)))


def _ring(take: Take, near: Floats, color: Color, scale: float = 1.0) -> Marks:
    gap, normal = take.terrain.nearest_surface(near)
    across = np.cross(normal, np.eye(3)[np.argmin(np.abs(normal))])
    across *= scale / np.linalg.norm(across)
    rim = np.outer(_RING.real, across) + np.outer(_RING.imag, np.cross(normal, across))
    return _line(near + (THICKNESS / 2 - gap) * normal + rim, np.array(color))


def _arrow(start: Floats, way: Floats) -> Marks:
    length = float(np.linalg.norm(way))
    along, tip = way / length, start + way * min(_LONGEST_ARROW / length, 1)
    outward = np.cross(along, [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
    ends = np.vstack([start, tip + min(0.025, length / 6) * (outward - 2.5 * along)])
    return Marks(np.stack(np.broadcast_arrays(ends, tip), axis=1), np.tile(palette.FORCE, (5, 1)))


def _line(points: Floats, colors: Floats) -> Marks:
    segments = np.stack([points[:-1], points[1:]], axis=1)
    return Marks(segments, np.broadcast_to(colors, (len(segments), 3)))


def _side_color(name: str) -> Color:
    return {"l_": palette.LEFT, "r_": palette.RIGHT}.get(name[:2], palette.INK)


_DRAW: dict[Overlay, Callable[[Take, str, int], Iterator[Marks]]] = {
    "contacts": _contacts,
    "trails": _trails,
    "scan": _scan,
    "support": _support,
}
