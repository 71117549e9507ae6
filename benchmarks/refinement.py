"""How reliable and how fast refinement is, on a seeded sample of labelled stretches.

    python benchmarks/refinement.py batch CLIPS EVENTS.tsv    # the sample as one batch
    python benchmarks/refinement.py gain CLIPS EVENTS.tsv     # alone, beside training from scratch

CLIPS holds parkour/. Times are processor seconds over all cores, for each second of motion.
"""

import csv
import random
import re
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import tyro

from mocap2e1.cli.pipeline import Budget, ConvertOptions, Outcome, convert, refine_entries
from mocap2e1.cli.reporting import Reporter
from mocap2e1.library import Library
from mocap2e1.mocap import ReadOptions
from mocap2e1.refine import RefineConfig, refine

_LEFT_OUT = re.compile("BROKEN|roll|rails")
_SEEN = re.compile("cmu|100style|holosoma")  # the general tracker learned from these collections


@dataclass(frozen=True)
class Sample:
    clips: tyro.conf.Positional[Path]
    events: tyro.conf.Positional[Path]
    size: int = 30
    seed: int = 0
    minutes: float | None = None
    """For each stretch. By default, what `convert` allows."""
    library: Path = Path("build/refinement")
    """Where the stretches are filed. Remove it between runs."""

    def file(self) -> list[str]:
        """Retarget the sample, and return the names of those stretches that gave an entry."""
        with self.events.open() as table:
            rows = csv.DictReader(table, delimiter="\t")
            events = [row for row in rows if not _LEFT_OUT.search(row["what"])]
        names = []
        for event in random.Random(self.seed).sample(events, self.size):
            clip, start = self.clips / event["file"], float(event["start_s"])
            array = ReadOptions(fps=120, skeleton=clip.with_name("climb_joints.txt"))
            options = ConvertOptions(
                name=f"{clip.parent.name}-{clip.stem}-{start:g}s",
                start=start,
                end=min(float(event["end_s"]), start + 10),
                refine=False,
                reading=array if clip.suffix == ".npy" else ReadOptions(),
            )
            (outcome,) = convert(clip, self.library, options)
            if outcome.name:
                names.append(outcome.name)
            else:
                print(outcome.message)
        return names


class _Accountant(Reporter):
    """Shares the processor's time among the motions that are unfinished, by their lengths."""

    def __init__(self, durations: dict[str, float]) -> None:
        super().__init__()
        self._unfinished, self._clock = dict(durations), time.process_time()
        self._per_second = 0.0
        self.costs: dict[str, float] = {}

    def outcome(self, outcome: Outcome) -> None:
        before, self._clock = self._clock, time.process_time()
        self._per_second += (self._clock - before) / sum(self._unfinished.values())
        del self._unfinished[name := str(outcome.name)]
        self.costs[name] = self._per_second
        print(f"{name}: {outcome.message or 'physical'}; {self._per_second:.0f} s/s", flush=True)


def batch(sample: Sample) -> None:
    names, library = sample.file(), Library.open(sample.library)
    with _Accountant({name: library.summary(name).duration for name in names}) as accountant:
        refine_entries(library, names, Budget(minutes=sample.minutes), accountant)
    summaries = [library.summary(name) for name in names]
    measures = [summary.measures for summary in summaries if summary.refined]
    print(f"physical: {len(measures)} of {sample.size}")
    print(f"  within 6 cm: {sum(m['body_error'] <= 0.06 for m in measures)}")
    print(f"  robust, 0.9 or more: {sum(m['robust'] >= 0.9 for m in measures)}")
    for kind, flat in (("flat", True), ("obstacle", False)):
        unseen = [s for s in summaries if not _SEEN.match(s.name) and flat == (s.height == 0)]
        if costs := [accountant.costs[summary.name] for summary in unseen]:
            print(f"{kind}, {len(costs)} unseen: a median of {statistics.median(costs):.0f} s/s")


def gain(sample: Sample, only: str = "") -> None:
    """`only` is a pattern for the names of the stretches to run."""
    for name in filter(re.compile(only).search, sample.file()):
        entry, costs = Library.open(sample.library).load(name), []
        for label, tracker in (("general", RefineConfig.tracker), ("scratch", None)):
            started, config = (
                time.process_time(),
                RefineConfig(minutes=sample.minutes, tracker=tracker),
            )
            result = refine(entry.retargeted, entry.terrain, entry.robot, config)
            costs.append((time.process_time() - started) / entry.retargeted.duration)
            print(f"{name}, {label}: {result}; {costs[-1]:.1f} s/s", flush=True)
        print(f"{name}: {costs[1] / costs[0]:.1f} times as fast from the general tracker")


if __name__ == "__main__":
    commands = {"batch": batch, "gain": gain}
    tyro.extras.subcommand_cli_from_dict(commands, config=(tyro.conf.OmitArgPrefixes,))
