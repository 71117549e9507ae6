"""Refining entries that are filed already. Each is filed again as soon as it is done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mocap2e1.cli.pipeline.ladder import has_failed, steps_towards
from mocap2e1.cli.pipeline.options import Budget
from mocap2e1.cli.pipeline.outcome import Observer, Outcome
from mocap2e1.errors import UserError
from mocap2e1.library import Entry, Library, Summary, readable, write_atomically
from mocap2e1.library.entry import Setting

if TYPE_CHECKING:
    from mocap2e1.refine import Refinement

_BATCH_SECONDS = 300.0  # of motion that one tracker learns at once


def refine_entries(
    library: Library,
    names: Sequence[str],
    budget: Budget | None = None,
    observer: Observer | None = None,
) -> list[Outcome]:
    """Make entries physical, in batches that share a tracker. An interrupted call resumes.

    Skips those that are refined or rejected, and those that failed with this budget and seed.
    """
    refiner = _Refiner(library, budget or Budget(), observer or Observer())
    outcomes = []
    for outcome in refiner.run(names):
        refiner.observer.outcome(outcome)
        outcomes.append(outcome)
    return outcomes


@dataclass(frozen=True)
class _Refiner:
    library: Library
    budget: Budget
    observer: Observer

    def run(self, names: Sequence[str]) -> Iterator[Outcome]:
        batch: list[Entry] = []
        for name in names:
            try:
                if outcome := self._settled(self.library.summary(name)):
                    yield outcome
                    continue
                entry = self.library.load(name)
                steps = steps_towards(entry)
            except UserError as error:  # one damaged entry must not stop the rest
                yield replace(Outcome.of_error(self.library.path / name, error), name=name)
                continue
            if steps:
                yield from self._climb(steps, entry)
                continue
            is_full = sum(member.motion.duration for member in batch) > _BATCH_SECONDS
            if is_full or (batch and batch[0].robot != entry.robot):
                yield from map(self._file, self._refine(batch))
                batch = []
            batch.append(entry)
        if batch:
            yield from map(self._file, self._refine(batch))

    def _settled(self, summary: Summary) -> Outcome | None:
        was_tried = summary.failure and self._settings.items() <= summary.settings.items()
        if summary.refined or was_tried:
            return Outcome.of_entry(summary, skipped=True)
        if summary.verdict == "reject":
            return Outcome(summary.source.name, "unrefined", summary.name, "rejected", skipped=True)
        return None

    def _climb(self, steps: list[Entry], goal: Entry) -> Iterator[Outcome]:
        """Refine each step from the tracker of the one before, and keep those that are physical.

        A lower obstacle may be easier, so a failure on the way down leads straight to the goal.
        """
        tracker, filed = None, self.library.names()
        for step in steps:
            if step.name in filed and (earlier := self.library.summary(step.name)).tracker:
                tracker = self.library.tracker_path(earlier.tracker)
                continue
            is_way_down = step.height > goal.height
            if is_way_down and has_failed(step, readable(self.library.summaries())):
                break
            (step,) = self._refine([step], tracker)
            if step.failure and is_way_down:
                break
            if step.failure:
                cause = f"on the way there, at {step.height:.2f} m, {step.failure.cause}"
                failure, settings = replace(step.failure, cause=cause), self._settings
                yield self._file(replace(goal, failure=failure, settings=goal.settings | settings))
                return
            yield self._file(step)
            tracker = self.library.tracker_path(step.tracker or "")
        yield from map(self._file, self._refine([goal], tracker))

    def _refine(self, batch: list[Entry], tracker: Path | None = None) -> Iterator[Entry]:
        from mocap2e1.refine import Demonstration, RefineConfig, refine_together  # brings in torch

        checkpoints = {n: self.library.work_path(entry.name) for n, entry in enumerate(batch)}
        config = RefineConfig(**vars(self.budget))
        tracker = next(filter(Path.exists, checkpoints.values()), tracker or config.tracker)
        task = f"refining {batch[0].name if len(batch) == 1 else f'{len(batch)} motions'}"

        def keep(weights: bytes) -> None:
            for path in checkpoints.values():
                write_atomically(path, weights)

        for index, result in refine_together(
            [Demonstration(entry.terrain, entry.retargeted) for entry in batch],
            batch[0].robot,
            replace(config, tracker=tracker),
            on_progress=partial(self.observer.progress, task),
            on_checkpoint=keep,
        ):
            yield self._with_result(batch[index], result)
            checkpoints.pop(index).unlink(missing_ok=True)

    def _with_result(self, entry: Entry, result: "Refinement") -> Entry:
        return replace(
            entry,
            refined=result.rollout,
            failure=result.failure,
            tracker=self.library.add_tracker(result.tracker) if result.rollout else None,
            measures=entry.measures | result.measures,
            settings=entry.settings | self._settings | {"searched": result.searched},
        )

    def _file(self, entry: Entry) -> Outcome:
        return Outcome.of_entry(self.library.summary(self.library.add(entry)), skipped=False)

    @property
    def _settings(self) -> dict[str, Setting]:
        return {"minutes": self.budget.minutes, "seed": self.budget.seed}
