"""One entry on disk: a folder with `entry.json` and the array file that it names.

The array file is named after its content and never changed, so replacing `entry.json` is the one
step that takes an entry from one whole state to the next.
"""

import hashlib
import io
import math
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mocap2e1.contacts import Contacts
from mocap2e1.errors import FileError, UserError
from mocap2e1.human import HumanMotion
from mocap2e1.library.entry import Entry
from mocap2e1.library.files import PARTIAL_PREFIX, delete
from mocap2e1.library.likeness import mean_speed, signature
from mocap2e1.library.summary import ArrayFile, Summary
from mocap2e1.motion import Motion, Rollout
from mocap2e1.robot import Robot
from mocap2e1.terrain import Solid, Terrain

RECORD = "entry.json"
ARRAY_FILES = "motion-*.npz"

_RECORDED = {"qpos": "f8", "qvel": "f8", "ctrl": "f8", "torque": "f4", "contact_force": "f4"}
"""What is stored of a rollout. Contacts are abrupt, so a replay needs every bit of a state."""

_SHARED_FIELDS = {f.name for f in fields(Entry)} & {f.name for f in fields(Summary)} - {"refined"}
_DECODER = msgspec.json.Decoder(Summary)


def pack(entry: Entry) -> tuple[Summary, bytes]:
    """Return an entry's summary and the content of its array file."""
    entry.check()
    arrays = _arrays(entry)
    identity = hashlib.sha256()
    for key in ("robot", "terrain_vertices", "retargeted_qpos"):
        identity.update(arrays[key].tobytes())
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    content = buffer.getvalue()
    shared = {name: getattr(entry, name) for name in _SHARED_FIELDS}
    shared["measures"] = {k: float(v) for k, v in entry.measures.items() if math.isfinite(v)}
    summary = Summary(
        **shared,
        frames=len(entry.retargeted),
        refined=entry.refined is not None,
        height=round(entry.height, 4),
        speed=round(mean_speed(entry.retargeted), 4),
        identity=identity.hexdigest(),
        signature=signature(entry.retargeted),
        arrays=ArrayFile(hashlib.sha256(content).hexdigest(), len(content)),
    )
    return summary, content


def encode(summary: Summary) -> bytes:
    """Return the text of `entry.json`, having made sure that it reads back."""
    text = msgspec.json.encode(summary, enc_hook=lambda number: number.item())
    try:
        _DECODER.decode(text)
    except msgspec.ValidationError as error:
        raise UserError(f"{summary.name} cannot be stored: {error}.") from error
    return msgspec.json.format(text) + b"\n"


def read_summary(folder: Path) -> Summary:
    """Read `entry.json`. The entry goes by its folder's name, so renaming the folder is safe."""
    try:
        summary = _DECODER.decode((folder / RECORD).read_bytes())
    except OSError as error:
        raise FileError(folder, f"{RECORD} cannot be read ({error.strerror})") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FileError(folder, f"{RECORD} is damaged ({error})") from error
    return summary if summary.name == folder.name else replace(summary, name=folder.name)


def check_size(folder: Path, arrays: ArrayFile) -> None:
    """Raise if the array file is missing or cut short, without reading it."""
    try:
        size = (folder / arrays.name).stat().st_size
    except OSError as error:
        raise FileError(folder, f"{arrays.name} cannot be read ({error.strerror})") from error
    if size != arrays.size:
        raise FileError(folder, f"{arrays.name} has {size} bytes where {arrays.size} were written")


def read_array_file(folder: Path, arrays: ArrayFile) -> bytes:
    """Return the array file's content, checked against its digest."""
    check_size(folder, arrays)
    content = (folder / arrays.name).read_bytes()
    if hashlib.sha256(content).hexdigest() != arrays.sha256:
        raise FileError(folder, f"{arrays.name} has changed since it was written")
    return content


def read_entry(folder: Path) -> Entry:
    summary = read_summary(folder)
    with np.load(io.BytesIO(read_array_file(folder, summary.arrays)), allow_pickle=False) as file:
        arrays = {key: file[key] for key in file}
    arrays |= {key: a.astype(np.float64) for key, a in arrays.items() if a.dtype == np.float32}
    corners = np.split(arrays["terrain_vertices"], np.cumsum(arrays["terrain_counts"]))[:-1]
    robot = msgspec.json.decode(arrays["robot"].tobytes(), type=Robot)
    terrain = Terrain(tuple(map(Solid, corners)))
    return Entry(
        **{name: getattr(summary, name) for name in _SHARED_FIELDS},
        robot=robot,
        terrain=terrain,
        retargeted=Motion(arrays["retargeted_qpos"]),
        human=HumanMotion(arrays["human"]) if "human" in arrays else None,
        contacts=Contacts(arrays["contacts"]) if "contacts" in arrays else None,
        refined=_rollout(robot, terrain, arrays) if summary.refined else None,
    )


def is_entry(folder: Path) -> bool:
    """Whether this is an entry's folder, whole or damaged."""
    return not folder.name.startswith(".") and (
        (folder / RECORD).exists() or any(folder.glob(ARRAY_FILES))
    )


def sweep(folder: Path, keep: ArrayFile) -> None:
    """Delete the array files that an entry no longer names, and what a killed writer left."""
    for path in (*folder.glob(ARRAY_FILES), *folder.glob(f"{PARTIAL_PREFIX}*")):
        if path.name != keep.name:
            delete(path)


def _rollout(robot: Robot, terrain: Terrain, arrays: dict[str, Any]) -> Rollout:
    from mocap2e1.labels import labelled  # brings in Numba, which listing a library does not need

    return labelled(robot, terrain, **{name: arrays[f"refined_{name}"] for name in _RECORDED})


def _arrays(entry: Entry) -> dict[str, Any]:
    per_frame: dict[str, Any] = {"retargeted_qpos": np.asarray(entry.retargeted.qpos, np.float64)}
    if entry.human is not None:
        per_frame["human"] = entry.human.positions.astype(np.float32)
    if entry.contacts is not None:
        per_frame["contacts"] = entry.contacts.touching
    if entry.refined is not None:
        for name, precision in _RECORDED.items():
            per_frame[f"refined_{name}"] = getattr(entry.refined, name).astype(precision)
    solids = entry.terrain.solids
    return per_frame | {
        "robot": np.frombuffer(msgspec.json.encode(entry.robot), np.uint8),
        "terrain_vertices": np.concatenate([np.empty((0, 3)), *(s.vertices for s in solids)]),
        "terrain_counts": np.array([len(solid.vertices) for solid in solids], np.int64),
    }
