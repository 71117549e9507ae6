"""What a conversion would decide about a file, without retargeting it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from mocap2e1.cli.pipeline.importing import is_importable, read_import
from mocap2e1.cli.pipeline.options import ClipOptions
from mocap2e1.cli.pipeline.retargeting import read_stretches
from mocap2e1.errors import FileError, UserError
from mocap2e1.robot import e1
from mocap2e1.terrain.classes import classify, largest_step

if TYPE_CHECKING:
    from mocap2e1.retarget.ground import Stretch


def describe_file(path: Path, options: ClipOptions) -> dict[str, Any]:
    """Return a clip's decisions and stretches, or those and the measures of a robot's motion."""
    if not path.exists():
        raise FileError(path, "there is no such file or folder")
    if is_importable(path):
        return _describe_motion(path, options)
    try:
        clip, stretches = read_stretches(path, options)
    except FileError:
        raise
    except UserError as error:
        raise FileError(path, str(error).removesuffix(".")) from error
    return {
        "kind": "clip",
        "path": str(path),
        "start": round(clip.start, 3),
        "duration": round(clip.motion.duration, 3),
        "frames": len(clip.motion),
        "decisions": clip.decisions,
        "stretches": [_describe_stretch(stretch, clip.start) for stretch in stretches],
    }


def _describe_stretch(stretch: "Stretch", clock: float) -> dict[str, Any]:
    return {
        "start": round(clock + stretch.start, 2),
        "end": round(clock + stretch.end, 2),
        "largest_step": round(largest_step(stretch.terrain, stretch.human.joint("pelvis")), 2),
        **stretch.decisions,
    }


def _describe_motion(path: Path, options: ClipOptions) -> dict[str, Any]:
    from mocap2e1.measures.kinematic import measure

    found = read_import(path, options, e1())
    return {
        "kind": "motion",
        "path": str(path),
        "start": round(found.start, 3),
        "duration": round(found.motion.duration, 3),
        "frames": len(found.motion),
        "class": classify(found.terrain, found.motion.qpos[:, :3]),
        "decisions": found.decisions,
        "measures": measure(e1(), found.terrain, found.motion),
    }
