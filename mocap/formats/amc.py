"""Acclaim ASF/AMC."""

import re
from pathlib import Path

import numpy as np

from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import from_euler
from mocap2e1.mocap.take import Frames, Placement, Rig, Take


def read(path: Path, options: ReadOptions) -> Take:
    asf = (options.skeleton or path.with_name(path.stem.split("_")[0] + ".asf")).read_text()
    data, tree = asf.split(":bonedata")[1].split(":hierarchy")
    bones = {"root": (np.zeros(3), np.eye(3), ["tx", "ty", "tz", "rx", "ry", "rz"])}
    for block in re.findall(r"begin(.*?)\bend\b", data, re.S):
        f = {w[0]: w[1:] for w in map(str.split, block.splitlines()) if w}
        axes = from_euler("zyx", np.radians(np.array(f["axis"][2::-1], dtype=float)))
        span = np.array(f["direction"], dtype=float) * float(f["length"][0])
        bones[f["name"][0]] = span, axes, f.get("dof", [])
    names, parents = ["root"], [-1]
    for parent, *children in filter(None, map(str.split, tree.splitlines())):
        for child in children:
            names.append(child)
            parents.append(names.index(parent))
    rows = {}
    for line in path.read_text().splitlines():
        name, _, rest = line.partition(" ")
        if name in bones:
            rows.setdefault(name, []).append(rest)
    values = {name: np.loadtxt(lines, ndmin=2) for name, lines in rows.items()}

    def local(bone: int, frames: Frames) -> Placement:
        name = names[bone]
        _, axes, dof = bones[name]
        offset = bones[names[parents[bone]]][0] if bone else values[name][frames, :3]
        turns = [i for i, d in enumerate(dof) if d[0] == "r"][::-1]
        if not turns:
            return offset, np.eye(3)
        turn = from_euler(
            "".join(dof[i][1] for i in turns), np.radians(values[name][frames][:, turns])
        )
        return offset, axes @ turn @ axes.T

    return Take(path, Rig(names, parents, len(values["root"]), local), fps=120, unit=0.0254 / 0.45)
