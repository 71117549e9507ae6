"""Biovision BVH."""

from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import from_euler
from mocap2e1.mocap.take import Frames, Placement, Rig, Take


def read(path: Path, options: ReadOptions) -> Take:
    head, _, motion = path.read_text(encoding="utf-8-sig", errors="replace").partition("MOTION")
    if not motion:
        raise FileError(path, "it has no MOTION section")
    names, parents, offsets, channels, stack = [], [], [], [], [-1]
    width = 0
    for line in head.splitlines():
        word, *rest = line.split() or [""]
        if word in ("ROOT", "JOINT", "End"):
            names.append(names[stack[-1]] + " end" if word == "End" else " ".join(rest))
            parents.append(stack[-1])
            channels.append({})
            stack.append(len(names) - 1)
        elif word == "OFFSET":
            offsets.append(np.array(rest, dtype=float))
        elif word == "CHANNELS":
            channels[-1] = {name.lower(): width + i for i, name in enumerate(rest[1:])}
            width += len(rest) - 1
        elif word == "}":
            stack.pop()
    _, frame_time, *rows = motion.strip().splitlines()
    values = np.loadtxt(rows, ndmin=2)

    def local(bone: int, frames: Frames) -> Placement:
        block = values[frames]
        turns = {n[0]: c for n, c in channels[bone].items() if n.endswith("rotation")}
        offset = np.tile(offsets[bone], (len(block), 1))
        for name, column in channels[bone].items():
            if name.endswith("position"):
                offset[:, "xyz".index(name[0])] = block[:, column]
        return offset, from_euler("".join(turns), np.radians(block[:, list(turns.values())]))

    rig = Rig(names, parents, len(values), local)
    return Take(path, rig, fps=round(1 / float(frame_time.split()[-1]), 1))
