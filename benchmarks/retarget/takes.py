"""The test clips, as stretches."""

from collections.abc import Iterator
from pathlib import Path

from mocap2e1.errors import UserError
from mocap2e1.mocap import CLIP_SUFFIXES, ReadOptions, read_clip
from mocap2e1.retarget.ground import Stretch, find_stretches
from mocap2e1.terrain.meshes import read_terrain


def climb(path: Path, end: float | None = None) -> Stretch:
    """Return a holosoma climb on its true terrain, from its start."""
    clip = read_clip(path, ReadOptions(fps=120, skeleton=_joint_list(path), floor=0.0))
    terrain = read_terrain(path.with_suffix(".obj"), clip.file_to_world)
    return find_stretches(clip.motion, terrain, 0.0, end)[0]


def every_stretch(folder: Path) -> Iterator[tuple[str, Stretch]]:
    """Yield each clip's stretches on inferred terrain, and the climbs on their true one too."""
    for path in sorted(p for p in folder.rglob("*") if p.suffix.lower() in CLIP_SUFFIXES):
        options = (
            ReadOptions(fps=30) if path.suffix == ".pt" else ReadOptions()
        )  # it stores no rate
        if _joint_list(path).exists():
            options = ReadOptions(fps=120, skeleton=_joint_list(path))
            yield f"{path.name} on its mesh", climb(path)
        try:
            stretches = find_stretches(read_clip(path, options).motion)
        except UserError as error:
            print(f"Left out {path.name}: {error}")
            continue
        yield from ((f"{path.name} from {stretch.start:.1f} s", stretch) for stretch in stretches)


def _joint_list(path: Path) -> Path:
    return path.with_name("climb_joints.txt")
