"""Read, retarget, file, refine."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mocap2e1.cli.pipeline.options import ConvertOptions
from mocap2e1.cli.pipeline.outcome import Observer, Outcome
from mocap2e1.cli.pipeline.planning import Job, plan
from mocap2e1.cli.pipeline.refinement import refine_entries
from mocap2e1.cli.pipeline.retargeting import DECIDED, MISSED, retarget_clip
from mocap2e1.cli.pipeline.workers import Results, run_in_pool, run_locally
from mocap2e1.library import Entry, Library, Summary, readable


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
    outcomes, to_refine = [], set()
    for outcome in _Batch(target, options, observer).run(paths):
        if options.refine and not options.ray and outcome.name:
            to_refine.add(outcome.name)
        else:
            observer.outcome(outcome)
            outcomes.append(outcome)
    return outcomes + refine_entries(target, sorted(to_refine), options.budget, observer)


@dataclass(frozen=True)
class _Batch:
    """Gets every clip into the library: retargeted, or on a cluster refined too."""

    library: Library
    options: ConvertOptions
    observer: Observer

    def run(self, paths: list[Path]) -> Iterator[Outcome]:
        jobs, errors = plan(paths, self.options)
        yield from errors
        filed, unfinished = self._filed({job.recipe for job in jobs}), []
        for job in jobs:
            if self._is_finished(filed[job.recipe]):
                yield from (self._report(job, s.name, skipped=True) for s in filed[job.recipe])
            else:
                unfinished.append(job)
        if not unfinished:
            return
        verb = "converting" if self._refines else "retargeting"
        task = f"{verb} {unfinished[0].clip.name if len(unfinished) == 1 else 'clips'}"
        self.observer.progress(task, 0.0, "")
        with closing(self._work_on(unfinished)) as finished:
            for count, (job, results) in enumerate(finished, 1):
                yield from self._file(job, results, filed[job.recipe])
                done = f"{count} of {len(unfinished)}"
                self.observer.progress(task, count / len(unfinished), done)

    @property
    def _refines(self) -> bool:
        return self.options.refine and self.options.ray is not None

    def _filed(self, recipes: set[str]) -> dict[str, list[Summary]]:
        """Return the undamaged entries that each of these recipes has given so far."""
        filed = defaultdict(list)
        for summary in readable(self.library.summaries()):
            if summary.source.recipe in recipes and not self.library.check(summary.name):
                filed[summary.source.recipe].append(summary)
        return filed

    def _is_finished(self, filed: list[Summary]) -> bool:
        parts = {s.source.part for s in filed if s.refined or not self._refines}
        return bool(parts) and all((n, of) in parts for _, of in parts for n in range(1, of + 1))

    def _work_on(self, jobs: list[Job]) -> Generator[tuple[Job, Results]]:
        options = self.options
        work = partial(retarget_clip, options=options, robot=options.robot())
        if options.ray is None:
            return run_locally(work, jobs, options.jobs)
        from mocap2e1.cli.pipeline.cluster import Cluster

        budget = options.budget if options.refine else None
        return run_in_pool(work, jobs, Cluster(options.ray, budget, options.jobs))

    def _file(self, job: Job, results: Results, filed: list[Summary]) -> Iterator[Outcome]:
        entries = (result for result in results if isinstance(result, Entry))
        for remark in dict.fromkeys(text for entry in entries for text in _remarks(job, entry)):
            self.observer.remark(remark)
        earlier = {s.source.part: s.name for s in filed if s.refined or not self._refines}
        for result in results:
            if isinstance(result, Outcome):
                yield result
            elif isinstance(result, bytes):
                self.library.add_tracker(result)
            elif name := earlier.get(result.source.part):
                yield self._report(job, name, skipped=True)
            else:
                yield self._report(job, self.library.add(result), skipped=False)

    def _report(self, job: Job, name: str, *, skipped: bool) -> Outcome:
        """Say how an entry stands. One that was there already gets the class, credit and tags."""
        library, options = self.library, self.options
        if options.terrain_class:
            library.edit(name, class_override=options.terrain_class)
        if options.credit is not None:
            library.edit(name, credit=options.credit)
        if options.tag:
            library.tag(name, add=options.tag)
        outcome = Outcome.of_entry(library.summary(name), skipped=skipped, refining=self._refines)
        return replace(outcome, clip=str(job.clip))


def _remarks(job: Job, entry: Entry) -> Iterator[str]:
    """Yield what was guessed about a clip, and where its retargeting falls short."""
    for key, text in entry.settings.items():
        if key.startswith(DECIDED) and str(text).startswith("assumed"):
            yield f"{job.clip}: {key.removeprefix(DECIDED)} {text}"
        elif key.startswith(MISSED):
            yield f"{entry.name}: {text}"
