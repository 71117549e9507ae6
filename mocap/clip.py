"""From a file to a `HumanMotion`."""

import importlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import normalized
from mocap2e1.mocap.take import Rig
from mocap2e1.units import FPS, Floats

_PARSERS = {".bvh": "bvh", ".amc": "amc", ".npy": "array"}
CLIP_SUFFIXES = tuple(_PARSERS)
_NAMES = {
    "hip": "upleg femur hip",
    "knee": "knee tibia leg",
    "ankle": "ankle foot",
    "toe": "toebase toe toes footend",
    "shoulder": "humerus arm shoulder",
    "elbow": "elbow radius forearm",
    "wrist": "hand wrist",
    "hand": "handmiddle1 fingers handindex1 handend wristend",
}


@dataclass(frozen=True, eq=False)
class Clip:
    """A whole take, and what was decided in reading it."""

    motion: HumanMotion
    start: float  # s: the file's time at the motion's first frame
    decisions: dict[str, str]
    file_to_world: Floats  # (4, 4): from the file's coordinates to the motion's


def read_clip(path: Path | str, options: ReadOptions = ReadOptions()) -> Clip:  # noqa: B008
    """Read any supported file."""
    path = Path(path)
    parser = importlib.import_module(f"mocap2e1.mocap.formats.{_PARSERS[path.suffix.lower()]}")
    take = parser.read(path, options)
    fps = options.fps or take.fps
    if fps is None:
        raise FileError(path, "it stores no frame rate", "Pass --fps")
    body = take.body
    raw = (
        body.pose(range(len(body.names)), slice(None))[0]
        if isinstance(body, Rig)
        else body.positions
    )
    keys = [re.sub(r"^(l)eft|^(r)ight|[ _]", r"\1\2", n.lower().split(":")[-1]) for n in body.names]

    def find(side: str, stems: str) -> Floats:
        return raw[:, next(keys.index(side + s) for s in stems.split() if side + s in keys)]

    at = {f"{side}_{joint}": find(side, stems) for side in "lr" for joint, stems in _NAMES.items()}
    for side in "lr":
        wrist = at[f"{side}_wrist"]
        if np.allclose(at[f"{side}_hand"], wrist):
            at[f"{side}_hand"] = wrist + 0.33 * (wrist - at[f"{side}_elbow"])
    at["pelvis"] = (at["l_hip"] + at["r_hip"]) / 2
    at["neck"] = (at["l_shoulder"] + at["r_shoulder"]) / 2
    at["spine"], at["head"] = (at["pelvis"] + at["neck"]) / 2, find("", "head")
    leg = sum(np.linalg.norm(at["l_knee"] - at[j], axis=1).mean() for j in ("l_hip", "l_ankle"))
    unit = min((1, 0.01, 0.001, 0.0254, 0.0254 / 0.45), key=lambda u: abs(np.log(u * leg / 0.83)))
    up = "xyz"[np.argmax(normalized(at["neck"] - at["l_ankle"]).mean(axis=0))]
    file_to_world = np.eye(4)
    file_to_world[:3, :3] = unit * np.array(
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]] if up == "y" else np.eye(3)
    )
    positions = np.stack([at[joint] for joint in JOINTS], axis=1) @ file_to_world[:3, :3].T
    leaps = np.flatnonzero(np.abs(np.diff(positions[:4], axis=0)).max(axis=(1, 2)) > 0.3)
    skip = int(leaps[-1]) + 1 if len(leaps) else 0
    positions = positions[skip:]
    toes = positions[:, [JOINTS.index("l_toe"), JOINTS.index("r_toe")], 2].min(axis=1)
    floor = np.percentile(toes, 10) - 0.025
    file_to_world[2, 3] = -(options.floor if options.floor is not None else floor * (floor < 0.08))
    positions += file_to_world[:3, 3]
    index = np.arange(0, len(positions) - 1, fps / FPS)
    low, share = index.astype(int), (index % 1)[:, None, None]
    motion = HumanMotion((1 - share) * positions[low] + share * positions[low + 1])
    return Clip(
        motion, skip / fps, {"rate": f"{fps:g} fps", "up": up, "unit": f"{unit:g} m"}, file_to_world
    )
