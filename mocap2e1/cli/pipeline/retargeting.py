"""One file's way to unrefined entries. This is what a worker process runs."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mocap2e1.cli.pipeline.importing import is_importable, read_import
from mocap2e1.cli.pipeline.ladder import NATURAL_HEIGHT
from mocap2e1.cli.pipeline.options import ClipOptions, ConvertOptions
from mocap2e1.cli.pipeline.outcome import Outcome
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.errors import UserError
from mocap2e1.library import Entry, Source
from mocap2e1.library.entry import Setting
from mocap2e1.mocap import Clip, read_clip
from mocap2e1.motion import Motion
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain
from mocap2e1.terrain.classes import classify, largest_step

if TYPE_CHECKING:
    from mocap2e1.retarget.ground import Stretch

DECIDED = "decided "
"""Starts the keys of an entry's settings that nobody gave, but that were worked out."""

MISSED = "missed "
"""Starts the keys that say where the retargeted motion misses a target of quality."""


def retarget_clip(job: Job, options: ConvertOptions, robot: Robot) -> list[Entry | Outcome]:
    """Return an entry or an error for each stretch of a clip, or the clip's one error."""
    try:
        if is_importable(job.clip):
            return [_imported(job, options, robot)]
        clip, stretches = read_stretches(job.clip, options)
        stretches = _traversals(stretches) if options.refits else stretches
    except Exception as error:  # one bad file must not stop the rest
        return [Outcome.of_error(job.clip, error)]
    results: list[Entry | Outcome] = []
    for number, stretch in enumerate(stretches, 1):
        start, end = clip.start + stretch.start, clip.start + stretch.end
        source = _source(job, options, start, end, (number, len(stretches)))
        try:
            results.append(_retargeted(job, source, clip, stretch, options, robot))
        except Exception as error:
            results.append(Outcome.of_error(job.clip, error, f", {start:.1f}-{end:.1f} s"))
    return results


def read_stretches(path: Path, options: ClipOptions) -> tuple[Clip, list["Stretch"]]:
    """Read a clip, and cut it into the stretches that would become entries."""
    if options.terrain is None:
        clip, terrain = read_clip(path, options.reading), Terrain() if options.flat else None
    else:
        from mocap2e1.terrain.meshes import read_terrain

        clip = read_clip(path, replace(options.reading, floor=options.reading.floor or 0.0))
        terrain = read_terrain(options.terrain, clip.file_to_world)

    from mocap2e1.retarget.ground import find_stretches  # slow, and a bad file needs none of it

    start, end = (None if t is None else t - clip.start for t in (options.start, options.end))
    return clip, find_stretches(
        clip.motion, terrain, start, end, keep_drift=options.keep_drift, clock=clip.start
    )


def _traversals(stretches: list["Stretch"]) -> list["Stretch"]:
    if found := [s for s in stretches if largest_step(s.terrain, s.human.joint("pelvis"))]:
        return found
    raise UserError("the motion crosses no obstacle, so there is none to re-fit.")


def _retargeted(
    job: Job, source: Source, clip: Clip, stretch: "Stretch", options: ConvertOptions, robot: Robot
) -> Entry:
    from mocap2e1.retarget import retarget

    fitted = retarget(
        stretch.human,
        stretch.contacts,
        stretch.terrain,
        robot,
        obstacle_height=options.obstacle_height,
        obstacle_depth=options.obstacle_depth,
    )
    decisions = clip.decisions | stretch.decisions
    entry = _entry(job, source, options, decisions, robot, fitted.terrain, fitted.motion)
    found: dict[str, Setting] = {"scale": round(fitted.scale, 4)}
    if options.obstacle_height is not None:
        found[NATURAL_HEIGHT] = round(fitted.natural_height, 4)
    found |= {MISSED + fault.measure: str(fault) for fault in fitted.faults}
    entry = replace(
        entry,
        settings=entry.settings | found,
        human=fitted.human,
        contacts=fitted.contacts,
        measures=fitted.measures,
    )
    entry.check()
    return entry


def _imported(job: Job, options: ConvertOptions, robot: Robot) -> Entry:
    from mocap2e1.measures.kinematic import measure

    if options.refits:
        raise UserError("only a person's motion can be re-fitted, and this is a robot's.")
    found = read_import(job.clip, options, robot)
    source = _source(job, options, found.start, found.start + found.motion.duration, (1, 1))
    entry = _entry(job, source, options, found.decisions, robot, found.terrain, found.motion)
    return replace(entry, measures=measure(robot, found.terrain, found.motion))


def _source(
    job: Job, options: ConvertOptions, start: float, end: float, part: tuple[int, int]
) -> Source:
    times = round(start, 3), round(end, 3)
    return Source(job.clip.name, job.sha256, *times, options.credit or "", job.recipe, part)


def _entry(
    job: Job,
    source: Source,
    options: ConvertOptions,
    decisions: dict[str, str],
    robot: Robot,
    terrain: Terrain,
    motion: Motion,
) -> Entry:
    given = {key: v.name if isinstance(v, Path) else v for key, v in options.shaping().items()}
    return Entry(
        name=_name(job, source, options),
        source=source,
        settings={**given, **{DECIDED + what: text for what, text in decisions.items()}},
        robot=robot,
        terrain=terrain,
        derived_class=classify(terrain, motion.qpos[:, :3]),
        retargeted=motion,
        class_override=options.terrain_class,
        tags=tuple(dict.fromkeys(options.tag)),
    )


def _name(job: Job, source: Source, options: ConvertOptions) -> str:
    """Return the job's name, with what sets this entry apart from the clip's others."""
    words = [job.name]
    if source.part[1] > 1 or (options.start and not options.name):
        words.append(f"{source.start:.1f}s")
    if not options.name:
        sizes = {"h": options.obstacle_height, "d": options.obstacle_depth}
        words += [f"{letter}{size:g}" for letter, size in sizes.items() if size]
        words += ["training"] * (options.limits == "training")
    return "-".join(words)
