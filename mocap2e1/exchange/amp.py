"""Noetix's AMP text: JSON with a row of poses, link offsets, velocities and contacts per frame."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.exchange.arrays import numbers
from mocap2e1.exchange.layout import tree_layout
from mocap2e1.exchange.poses import WXYZ, Poses
from mocap2e1.exchange.track import XYZW, Track
from mocap2e1.measures.collisions import TERRAIN, Collider
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.units import Bools

_CONTACT = 0.005  # m from a sole to the terrain


class _File(msgspec.Struct, rename="pascal", kw_only=True):
    frame_duration: Annotated[float, msgspec.Meta(gt=0)]
    motion_weight: float = 1.0
    joint_names: tuple[str, ...]
    key_pos_names: tuple[str, ...] = ()
    frames: list[list[float]]


def write_amp(track: Track, waist_roll: bool) -> bytes:
    layout, qpos, qvel = tree_layout(waist_roll), track.qpos, track.qvel
    offsets = track.bodies(layout.bodies).pos - qpos[:, None, :3]
    table = np.hstack(
        [
            qpos[:, :3],
            qpos[:, 3:7][:, XYZW],
            layout.columns(qpos[:, 7:]),
            offsets.reshape(len(qpos), -1),
            track.base_rotation.apply(qvel[:, :3], inverse=True),
            qvel[:, 3:6],
            layout.columns(qvel[:, 6:]),
            _foot_contacts(track),
        ]
    )
    file = _File(
        frame_duration=1 / track.fps,
        joint_names=layout.joints,
        key_pos_names=layout.bodies,
        frames=table.round(8).tolist(),
    )
    return msgspec.json.encode(file).replace(b"],", b"],\n") + b"\n"


def read_amp(path: Path) -> Poses:
    try:
        file = msgspec.json.decode(path.read_text("utf-8-sig", "replace"), type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FileError(path, f"this is not a whole Noetix AMP file ({error})") from error
    count, keys = len(file.joint_names), file.key_pos_names
    table = numbers(path, {"Frames": file.frames}, "Frames", None, 5 * count + 18)
    position, quat, angles, offsets, _ = np.split(table, [3, 7, count + 7, 4 * count + 10], axis=1)
    origins = offsets.reshape(len(table), -1, 3).swapaxes(0, 1) + position
    bodies = dict(zip(keys, origins, strict=True)) if len(keys) == count + 1 else {}
    fps = round(1 / file.frame_duration, 6)
    return Poses("noetix-amp", fps, position, quat[:, WXYZ], file.joint_names, angles, bodies)


def _foot_contacts(track: Track) -> Bools:
    gaps = Collider(track.robot, track.terrain, reach=_CONTACT, own_reach=0.0).gaps(track.qpos)
    frames = np.arange(len(track.qpos))
    touches = [gaps.frame[(gaps.other == TERRAIN) & (gaps.link == k)] for k in link_ids(*FEET)]
    return np.column_stack([np.isin(frames, found) for found in touches])
