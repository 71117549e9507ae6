"""From the paths that the user gave to one job per clip."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mocap2e1.cli.pipeline.options import ConvertOptions
from mocap2e1.cli.pipeline.outcome import Outcome
from mocap2e1.errors import FileError, UserError
from mocap2e1.exchange.formats import MUJOCO_MOTION, is_robot_motion, terrain_beside
from mocap2e1.library import trackers
from mocap2e1.library.folder import MARKER
from mocap2e1.library.storage import is_entry
from mocap2e1.mocap import CLIP_SUFFIXES

_COMPANIONS = {".amc": ".asf", ".gltf": ".bin"}
"""Clips whose motion depends on files beside them, and those files' suffix."""


@dataclass(frozen=True)
class Job:
    """A clip to convert."""

    clip: Path
    name: str  # of its entry, before any suffix for the stretch
    sha256: str
    recipe: str  # the same for the same name, content and options, wherever the files lie
    size: int  # bytes


def plan(paths: Iterable[Path], options: ConvertOptions) -> tuple[list[Job], list[Outcome]]:
    """Return a job for each clip in these files and folders, and the errors of the other paths.

    Raises:
        UserError: The options are at fault, so no clip could be converted.
    """
    digest = cache(_digest)
    recipe = [
        f"{key}={digest(value) if isinstance(value, Path) else _number_or_text(value)}"
        for key, value in sorted(options.shaping().items())
    ]
    clips: dict[Path, Path] = {}
    jobs, errors = [], []
    for path in paths:
        found = _clips_in(path) if path.is_dir() else [path]
        clips |= {clip.absolute(): clip for clip in found}
        if not found:
            error = FileError(path, f"it holds no clip ({', '.join(CLIP_SUFFIXES)})")
            errors.append(Outcome.of_error(path, error))
    if options.name and len(clips) > 1:
        raise UserError(f"--name names one clip's entry, but there are {len(clips)} clips.")
    for clip, name in zip(clips.values(), _names(list(clips)), strict=True):
        try:
            sha256 = _digest(clip)
            parts = [
                sha256,
                ascii(options.name or clip.name),
                *map(digest, _companions(clip)),
                *recipe,
            ]
        except FileError as error:
            errors.append(Outcome.of_error(clip, error))
            continue
        key = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]
        jobs.append(Job(clip, options.name or name, sha256, key, clip.stat().st_size))
    return jobs, errors


def _clips_in(folder: Path) -> list[Path]:
    """Return the clips under a folder, leaving out hidden files and libraries' contents.

    A folder that cannot be listed is returned as a clip, so that it is reported.
    """
    found: list[Path] = []
    seen = set()
    walk = os.walk(folder, onerror=lambda e: found.append(Path(e.filename)), followlinks=True)
    for parent, folders, files in walk:
        real = os.path.realpath(parent)
        if real in seen or is_entry(Path(parent)):
            folders.clear()
            continue
        seen.add(real)
        own = [trackers.FOLDER] * (MARKER in files)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in own)
        paths = (Path(parent, name) for name in sorted(files) if name[0] != ".")
        found += [p for p in paths if p.suffix.lower() in CLIP_SUFFIXES or is_robot_motion(p)]
    return found


def _names(clips: list[Path]) -> list[str]:
    """Name clips by their stem, with their folder or their format where stems are shared."""
    clips = [  # a `mujoco` export goes by its folder's name
        Path(f"{clip.parent}.mujoco") if clip.name == MUJOCO_MOTION else clip for clip in clips
    ]
    places = Counter((clip.parent, clip.stem) for clip in clips)
    stems = Counter(stem for _, stem in places)
    return [
        f"{clip.parent.name}-" * (stems[clip.stem] > 1)
        + clip.stem
        + f"-{clip.suffix[1:]}" * (places[clip.parent, clip.stem] > 1)
        for clip in clips
    ]


def _companions(clip: Path) -> list[Path]:
    if terrain := terrain_beside(clip):
        return [terrain]
    if not (suffix := _COMPANIONS.get(clip.suffix.lower())):
        return []
    beside = sorted(path for path in clip.parent.iterdir() if path.suffix.lower() == suffix)
    return [path for path in beside if clip.stem.startswith(path.stem)] or beside


def _digest(path: Path) -> str:
    if path.is_dir():
        if not os.access(path, os.R_OK):
            raise FileError(path, "this folder cannot be read")
        return str(path.resolve())
    if not path.is_file():
        raise FileError(
            path, "this is not a plain file" if path.exists() else "there is no such file"
        )
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error


def _number_or_text(value: str | float) -> str | float:
    return value if isinstance(value, str) else float(value)
