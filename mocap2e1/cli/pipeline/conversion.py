"""Read, retarget, file, refine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from mocap2e1.cli.pipeline.options import ConvertOptions
from mocap2e1.cli.pipeline.outcome import Observer, Outcome
from mocap2e1.cli.pipeline.planning import Job, plan
from mocap2e1.cli.pipeline.refinement import refine_entries
from mocap2e1.cli.pipeline.retargeting import retarget_clip
from mocap2e1.cli.pipeline.workers import run_jobs
from mocap2e1.library import Library, readable

_Parts = dict[tuple[int, int], str]
"""The names of the entries that one clip gave, by `Source.part`."""


def convert(
    clips: Iterable[Path | str] | Path | str,
    library: Path | str,
    options: ConvertOptions | None = None,
    observer: Observer | None = None,
) -> list[Outcome]:
    """Convert clips, and the clips in folders, into entries of a library.

    Every motion is filed as soon as it is retargeted, and again once it is refined. Work that the
    library holds already is skipped. A clip that fails gives an outcome, and the rest go on.

    Raises:
        UserError: The options or the library are at fault, or the disk is full.
    """
    options, observer = options or ConvertOptions(), observer or Observer()
    paths = [Path(clips)] if isinstance(clips, str | Path) else list(map(Path, clips))
    target = Library.for_writing(library)
    outcomes, to_refine = [], []
    for outcome in _retarget_all(paths, target, options, observer):
        if options.refine and outcome.name:
            to_refine.append(outcome.name)
        else:
            observer.outcome(outcome)
            outcomes.append(outcome)
    return outcomes + refine_entries(target, sorted(set(to_refine)), options.budget, observer)


def _retarget_all(
    paths: list[Path], library: Library, options: ConvertOptions, observer: Observer
) -> Iterator[Outcome]:
    work = partial(retarget_clip, options=options, robot=options.robot())
    jobs, errors = plan(paths, options)
    yield from errors
    filed = _filed_parts(library, {job.recipe for job in jobs})
    unfinished = []
    for job in jobs:
        if _is_complete(parts := filed[job.recipe]):
            yield from (_report(library, job, name, options, True) for name in parts.values())
        else:
            unfinished.append(job)
    if not unfinished:
        return
    task = f"retargeting {unfinished[0].clip.name if len(unfinished) == 1 else 'clips'}"
    observer.progress(task, 0.0, "")
    with closing(run_jobs(work, unfinished, options.jobs)) as finished:
        for count, (job, results) in enumerate(finished, 1):
            for result in results:
                if isinstance(result, Outcome):
                    yield result
                    continue
                parts, part = filed[job.recipe], result.source.part
                if not (skipped := part in parts):
                    parts[part] = library.add(result)
                yield _report(library, job, parts[part], options, skipped)
            observer.progress(task, count / len(unfinished), f"{count} of {len(unfinished)}")


def _filed_parts(library: Library, recipes: set[str]) -> dict[str, _Parts]:
    """Return the undamaged entries that each of these recipes has given so far."""
    filed: dict[str, _Parts] = defaultdict(dict)
    for summary in readable(library.summaries()):
        if summary.source.recipe in recipes and not library.check(summary.name):
            filed[summary.source.recipe][summary.source.part] = summary.name
    return filed


def _is_complete(parts: _Parts) -> bool:
    return bool(parts) and all((n, count) in parts for _, count in parts for n in range(1, count + 1))


def _report(library: Library, job: Job, name: str, options: ConvertOptions, skipped: bool) -> Outcome:
    """Say how an entry stands. One that was there already gets the class, credit and tags too."""
    if options.terrain_class:
        library.edit(name, class_override=options.terrain_class)
    if options.credit is not None:
        library.edit(name, credit=options.credit)
    if options.tag:
        library.tag(name, add=options.tag)
    return Outcome(str(job.clip), library.summary(name).status, name, skipped=skipped)
