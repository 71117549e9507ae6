"""The npz files of motion trackers. They share their keys, but not their orders or meanings."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mocap2e1.exchange.arrays import npz_bytes, numbers, rate, read_npz
from mocap2e1.exchange.layout import (
    Layout,
    has_waist_roll,
    isaac_layout,
    mujoco_layout,
    tree_layout,
)
from mocap2e1.exchange.poses import Poses
from mocap2e1.exchange.track import Track
from mocap2e1.robot import LINK_NAMES

_BODY_KEYS = ("body_pos_w", "body_quat_w", "body_lin_vel_w", "body_ang_vel_w")


def write_mimic(track: Track, waist_roll: bool) -> bytes:
    """Isaac Lab's meaning: breadth first, with linear velocities at the centres of mass."""
    arrays = _arrays(track, isaac_layout(waist_roll), np.float32, at_com=True)
    return npz_bytes(arrays | {"fps": np.array([track.fps], np.int64)})


def write_mjlab(track: Track, waist_roll: bool) -> bytes:
    """Depth first, with linear velocities at the links' origins."""
    arrays = _arrays(track, mujoco_layout(waist_roll), np.float32, at_com=False)
    return npz_bytes(arrays | {"fps": np.array([track.fps], np.float64)})


def write_holosoma(track: Track, waist_roll: bool) -> bytes:
    """Depth first from the world body, with the base in the joint arrays, all in world axes."""
    arrays = _arrays(track, mujoco_layout(waist_roll), np.float64, at_com=True)
    spin = track.base_rotation.apply(track.qvel[:, 3:6])
    arrays["joint_pos"] = np.hstack([track.qpos[:, :7], arrays["joint_pos"]])
    arrays["joint_vel"] = np.hstack([track.qvel[:, :3], spin, arrays["joint_vel"]])
    for key in _BODY_KEYS:
        arrays[key] = np.insert(arrays[key], 0, 0, axis=1)
    arrays["body_quat_w"][:, 0, 0] = 1
    arrays["body_names"] = np.array(["world", *arrays["body_names"]])
    return npz_bytes(arrays | {"fps": np.array([track.fps], np.int64)})


def read_tracking(path: Path) -> Poses:
    """Read any of the three, or a file of `qpos`. Without names, the bodies tell the order."""
    arrays = read_npz(path)
    if "qpos" in arrays:
        return _with_base_columns(path, arrays, "qpos")
    if len({arrays[key].shape for key in ("joint_pos", "joint_vel") if key in arrays}) > 1:
        return _with_base_columns(path, arrays, "joint_pos")
    return min(_readings(path, arrays), key=Poses.mismatch)


def _arrays(track: Track, layout: Layout, dtype: type, *, at_com: bool) -> dict[str, Any]:
    states = {
        "joint_pos": layout.columns(track.qpos[:, 7:]),
        "joint_vel": layout.columns(track.qvel[:, 6:]),
        **dict(zip(_BODY_KEYS, track.bodies(layout.bodies, at_com=at_com), strict=True)),
    }
    names = {"joint_names": np.array(layout.joints), "body_names": np.array(layout.bodies)}
    return {key: array.astype(dtype, order="C") for key, array in states.items()} | names


def _with_base_columns(path: Path, arrays: Mapping[str, Any], key: str) -> Poses:
    table = numbers(path, arrays, key, None, None)
    usual = mujoco_layout(has_waist_roll(path, table.shape[1] - 7)).joints
    position, quat = table[:, :3], table[:, 3:7]
    if not _is_unit(quat) and _is_unit(table[:, :4]):  # OmniRetarget's data set
        position, quat = table[:, 4:7], table[:, :4]
    joints = _names(arrays, "joint_names", len(usual)) or usual
    return Poses("holosoma", rate(path, arrays), position, quat, joints, table[:, 7:])


def _readings(path: Path, arrays: Mapping[str, Any]) -> Iterator[Poses]:
    """Yield the file as each layout that it may have would mean it."""
    angles = numbers(path, arrays, "joint_pos", None, None)
    waist_roll = has_waist_roll(path, angles.shape[1])
    origins = numbers(path, arrays, "body_pos_w", len(angles), None, 3).swapaxes(0, 1)
    quats = numbers(path, arrays, "body_quat_w", len(angles), len(origins), 4).swapaxes(0, 1)
    depth_first = mujoco_layout if len(origins) >= len(LINK_NAMES) else tree_layout
    layouts = {"mjlab": depth_first(waist_roll), "noetix-mimic": isaac_layout(waist_roll)}
    joints = _names(arrays, "joint_names", angles.shape[1])
    if joints == layouts["noetix-mimic"].joints:
        del layouts["mjlab"]
    for format, layout in layouts.items():
        names = _names(arrays, "body_names", len(origins)) or layout.bodies
        base = names.index(LINK_NAMES[0]) if LINK_NAMES[0] in names else 0
        bodies = dict(zip(names, origins, strict=False))
        fps = rate(path, arrays)
        yield Poses(
            format, fps, origins[base], quats[base], joints or layout.joints, angles, bodies
        )


def _names(arrays: Mapping[str, Any], key: str, count: int) -> tuple[str, ...]:
    names = tuple(np.ravel(arrays.get(key, ())).astype(str).tolist())
    return names if len(names) == count else ()


def _is_unit(quat: Any) -> bool:
    return np.allclose(np.linalg.norm(quat, axis=1), 1, atol=0.01)
