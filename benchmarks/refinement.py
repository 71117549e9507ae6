"""How reliable and how fast refinement is, on a seeded sample of labelled stretches.

    python benchmarks/refinement.py batch CLIPS EVENTS.tsv    # the sample as one batch
    python benchmarks/refinement.py alone CLIPS EVENTS.tsv    # unseen stretches, one at a time
    python benchmarks/refinement.py flat CLIP...              # other clips, likewise
    python benchmarks/refinement.py gain CLIPS EVENTS.tsv     # alone, beside training from scratch

CLIPS holds parkour/. Times are processor seconds over all cores, for each second of motion.
"""

import csv
import random
import re
import statistics
import time
from dataclasses import dataclass
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import tyro

from mocap2e1.cli.pipeline import Budget, ConvertOptions, Outcome, convert, refine_entries
from mocap2e1.cli.reporting import Reporter
from mocap2e1.library import Entry, Library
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


class _Stopwatch:
    """Notes when a motion first is physical, and stops its refinement at a cost."""

    def __init__(self, duration: float, most: float) -> None:
        self._duration, self._most, self._started = duration, most, time.process_time()
        self.physical_at = inf

    @property
    def cost(self) -> float:
        return (time.process_time() - self._started) / self._duration

    def __call__(self, share: float, status: str) -> None:
        if "physical," in status:
            self.physical_at = min(self.physical_at, self.cost)
        if self.cost > self._most:
            raise TimeoutError(status)


def _costs(entry: Entry, config: RefineConfig, most: float) -> tuple[float, float]:
    """Return the costs until a motion is physical and until it is final, or else infinity."""
    watch, done = _Stopwatch(entry.retargeted.duration, most), inf
    try:
        result = refine(entry.retargeted, entry.terrain, entry.robot, config, watch)
        status, done = str(result), watch.cost if result.rollout else inf
    except TimeoutError as stop:
        status = f"stopped: {stop}"
    start = "the general tracker" if config.tracker else "scratch"
    print(f"{entry.name}, from {start}: {status}; {watch.cost:.1f} s/s", flush=True)
    return min(watch.physical_at, done), done


def _report_medians(entries: list[Entry], config: RefineConfig, most: float) -> None:
    costs = [_costs(entry, config, most) for entry in entries]
    physical, done = map(statistics.median, zip(*costs, strict=True))
    print(f"median of {len(costs)}: physical at {physical:.1f} s/s, final at {done:.1f}")


def alone(sample: Sample, count: int = 5, most: float = 100) -> None:
    """Refine the sample's first unseen stretches one at a time, each up to a cost of `most`."""
    names = [name for name in sample.file() if not _SEEN.match(name)][:count]
    entries = [Library.open(sample.library).load(name) for name in names]
    _report_medians(entries, RefineConfig(minutes=sample.minutes), most)


def flat(clips: tuple[Path, ...], /, most: float = 20) -> None:
    """Refine the first stretch of each clip, up to a cost of `most`."""
    with TemporaryDirectory() as folder:
        names = [convert(clip, folder, ConvertOptions(refine=False))[0].name for clip in clips]
        entries = [Library.open(folder).load(name) for name in names if name]
    _report_medians(entries, RefineConfig(), most)


def gain(sample: Sample, only: str = "", most: float = 100) -> None:
    """`only` is a pattern for the names of the stretches to run."""
    for name in filter(re.compile(only).search, sample.file()):
        entry = Library.open(sample.library).load(name)
        general, scratch = (
            _costs(entry, RefineConfig(minutes=sample.minutes, tracker=tracker), most)[1]
            for tracker in (RefineConfig.tracker, None)
        )
        ratio = min(scratch, most) / general
        print(f"{name}: {'over ' * (scratch > most)}{ratio:.1f} times as fast as from scratch")


if __name__ == "__main__":
    commands = {"batch": batch, "alone": alone, "flat": flat, "gain": gain}
    tyro.extras.subcommand_cli_from_dict(commands, config=(tyro.conf.OmitArgPrefixes,))
