"""How well and how fast terrain is found: `python benchmarks/ground.py CLIPS EVENTS.tsv`.

CLIPS is the folder of test clips that holds `parkour/` and `formats/`.
"""

import csv
import resource
import time
from functools import cache
from pathlib import Path

import numpy as np
import tyro

from mocap2e1.human import HumanMotion
from mocap2e1.mocap import CLIP_SUFFIXES, Clip, ReadOptions, read_clip
from mocap2e1.retarget import retarget
from mocap2e1.retarget.ground import Stretch, find_stretches
from mocap2e1.robot import e1
from mocap2e1.terrain import Terrain
from mocap2e1.terrain.meshes import read_terrain
from mocap2e1.units import FPS

_RATES = {"holosoma": 120, "humanml3d": 20, "video": 30}  # of the files that store none
_FLAT = "formats/*/* 100style/* cmu/09_* cmu/1[26]*_* cmu/14_07* cmu/69_* noitom/hurdle*"
_SLACK = 0.3  # s by which a labelled event may outlast its stretch


@cache
def read(path: Path) -> Clip:
    names = path.with_name("climb_joints.txt")
    skeleton = names if names.exists() else None
    return read_clip(path, ReadOptions(fps=_RATES.get(path.parent.name), skeleton=skeleton))


@cache
def stretches(path: Path) -> list[Stretch]:
    return find_stretches(read(path).motion)


def tops(terrain: Terrain) -> list[float]:
    return sorted(float(solid.vertices[:, 2].max()) for solid in terrain.solids)


def against_meshes(clips: Path) -> None:
    for mesh in sorted(clips.glob("parkour/holosoma/*.obj")):
        clip = mesh.with_suffix(".npy")
        true, found = read_terrain(mesh, read(clip).file_to_world), stretches(clip)[0].terrain
        print(f"{mesh.stem}: true tops {np.round(tops(true), 3)}, found {np.round(tops(found), 3)}")


def against_labels(clips: Path, events: Path) -> None:
    with events.open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["obstacle_height_m"]]
    errors, whole = [], 0
    for row in rows:
        path = clips / row["file"]
        start, end = (float(row[key]) - read(path).start for key in ("start_s", "end_s"))
        best = max(stretches(path), key=lambda s: min(s.end, end) - max(s.start, start))
        whole += best.start - _SLACK <= start and end <= best.end + _SLACK
        height = float(row["obstacle_height_m"])
        errors.append(min(abs(top - height) for top in [0, *tops(best.terrain)]))
    print(f"labelled events: {whole} of {len(rows)} lie whole in one stretch")
    print(f"their heights: median error {np.median(errors):.3f} m, largest {max(errors):.3f} m")


def on_flat_ground(clips: Path) -> None:
    paths = [path for pattern in _FLAT.split() for path in clips.glob(f"**/{pattern}")]
    paths = [path for path in paths if path.suffix in CLIP_SUFFIXES]
    wrong = [path.name for path in paths if any(s.terrain.solids for s in stretches(path))]
    print(f"flat clips with an obstacle: {len(wrong)} of {len(paths)}", *wrong)


def speed(clips: Path) -> None:
    """Time a take full of obstacles, and the same played to and fro for ten times as long."""
    path = clips / "parkour/lafan1/obstacles1_subject2.bvh"
    began = time.process_time()
    for part in stretches(path):
        retarget(part.human, part.contacts, part.terrain, e1())
    positions, solving = read(path).motion.positions, time.process_time() - began
    for take in (positions, np.concatenate([positions, positions[::-1]] * 5)):
        began = time.process_time()
        find_stretches(HumanMotion(take))
        rate = len(take) / (time.process_time() - began)
        share = len(positions) / rate / solving
        print(f"{len(take) / FPS / 60:.0f} min: {rate:,.0f} frames/s, {share:.0%} of the IK's time")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def main(clips: Path, events: Path, /) -> None:
    against_meshes(clips)
    against_labels(clips, events)
    on_flat_ground(clips)
    speed(clips)


if __name__ == "__main__":
    tyro.cli(main)
