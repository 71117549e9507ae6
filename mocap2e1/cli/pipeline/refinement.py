"""Refining entries that are filed already, so that an interruption loses only the one at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from mocap2e1.cli.pipeline.options import Budget
from mocap2e1.cli.pipeline.outcome import Observer, Outcome
from mocap2e1.library import Entry, Library, Summary
from mocap2e1.library.entry import Setting


def refine_entries(
    library: Library,
    names: Sequence[str],
    budget: Budget | None = None,
    observer: Observer | None = None,
) -> list[Outcome]:
    """Make entries physical, one after another, since each uses every core.

    Skips those that are refined or rejected, and those that failed with this budget and seed.
    """
    budget, observer = budget or Budget(), observer or Observer()
    outcomes = []
    for outcome in _refine_each(library, names, budget, observer):
        observer.outcome(outcome)
        outcomes.append(outcome)
    return outcomes


def _refine_each(
    library: Library, names: Sequence[str], budget: Budget, observer: Observer
) -> Iterator[Outcome]:
    for number, name in enumerate(names, 1):
        task = f"refining {name}" + f" ({number} of {len(names)})" * (len(names) > 1)
        try:
            summary = library.summary(name)
            if summary.refined or _has_failed_with(summary, budget):
                yield Outcome.of_entry(summary, skipped=True)
                continue
            if summary.verdict == "reject":
                yield Outcome(summary.source.name, "unrefined", name, "rejected", skipped=True)
                continue
            observer.progress(task, 0.0, "")
            entry = _refined(library.load(name), budget, partial(observer.progress, task))
        except Exception as error:  # one bad entry must not stop the rest
            yield replace(Outcome.of_error(library.path / name, error), name=name)
            continue
        yield Outcome.of_entry(library.summary(library.add(entry)), skipped=False)


def _has_failed_with(summary: Summary, budget: Budget) -> bool:
    return summary.failure is not None and _settings(budget).items() <= summary.settings.items()


def _settings(budget: Budget) -> dict[str, Setting]:
    return {"minutes": budget.minutes, "seed": budget.seed}


def _refined(entry: Entry, budget: Budget, on_progress: partial[None]) -> Entry:
    from mocap2e1.refine import RefineConfig, refine  # brings in torch

    config = RefineConfig(minutes=budget.minutes, seed=budget.seed)
    result = refine(entry.retargeted, entry.terrain, entry.robot, config, on_progress=on_progress)
    return replace(
        entry,
        refined=result.rollout,
        failure=result.failure,
        measures=entry.measures | result.measures,
        settings=entry.settings | _settings(budget),
    )
