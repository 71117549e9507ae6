"""One clip's way from its file to unrefined entries. This is what a worker process runs."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mocap2e1.cli.pipeline.options import ConvertOptions
from mocap2e1.cli.pipeline.outcome import Outcome
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.errors import UserError
from mocap2e1.library import Entry, Source
from mocap2e1.mocap import Clip, read_clip
from mocap2e1.robot import Robot
from mocap2e1.terrain.classes import classify, largest_step

if TYPE_CHECKING:
    from mocap2e1.retarget.ground import Stretch


def retarget_clip(job: Job, options: ConvertOptions, robot: Robot) -> list[Entry | Outcome]:
    """Return an entry or an error for each stretch of a clip, or the clip's one error."""
    try:
        clip, stretches = read_stretches(job.clip, options)
    except Exception as error:  # one bad file must not stop the rest
        return [Outcome.of_error(job.clip, error)]
    results: list[Entry | Outcome] = []
    for number, stretch in enumerate(stretches, 1):
        start, end = (round(clip.start + time, 3) for time in (stretch.start, stretch.end))
        part = (number, len(stretches))
        source = Source(job.clip.name, job.sha256, start, end, options.credit or "", job.recipe, part)
        try:
            results.append(_entry(job, source, clip, stretch, options, robot))
        except Exception as error:
            results.append(Outcome.of_error(job.clip, error, f", {start:.1f}-{end:.1f} s"))
    return results


def read_stretches(path: Path, options: ConvertOptions) -> tuple[Clip, list["Stretch"]]:
    """Read a clip, and cut it into the stretches that would become entries."""
    from mocap2e1.retarget.ground import find_stretches

    if options.terrain is None:
        clip, terrain = read_clip(path, options.reading), None
    else:
        from mocap2e1.terrain.meshes import read_terrain

        clip = read_clip(path, replace(options.reading, floor=options.reading.floor or 0.0))
        terrain = read_terrain(options.terrain, clip.file_to_world)
    start, end = (None if t is None else t - clip.start for t in (options.start, options.end))
    stretches = find_stretches(clip.motion, terrain, start, end)
    if options.refits:
        stretches = [s for s in stretches if largest_step(s.terrain, s.human.joint("pelvis"))]
        if not stretches:
            raise UserError("The motion crosses no obstacle, so there is none to re-fit.")
    return clip, stretches


def _entry(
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
    given = {key: v.name if isinstance(v, Path) else v for key, v in options.shaping().items()}
    decided = {f"decided {what}": decision for what, decision in clip.decisions.items()}
    entry = Entry(
        name=_name(job, source, options),
        source=source,
        settings={**given, **decided, "scale": round(fitted.scale, 4)},
        robot=robot,
        terrain=fitted.terrain,
        derived_class=classify(fitted.terrain, fitted.motion.qpos[:, :3]),
        retargeted=fitted.motion,
        human=fitted.human,
        contacts=fitted.contacts,
        measures=fitted.measures,
        class_override=options.terrain_class,
        tags=tuple(dict.fromkeys(options.tag)),
    )
    entry.check()
    return entry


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
