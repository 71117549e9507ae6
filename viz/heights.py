"""A library's coverage by obstacle height, laid out for a chart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mocap2e1.library import Summary, coverage

_BIN = 0.05  # m


@dataclass(frozen=True)
class Bar:
    low: float  # m
    high: float
    used: int  # entries that training uses
    unused: int


@dataclass(frozen=True)
class HeightChart:
    bars: list[Bar]  # of the entries that cross an obstacle
    bands: dict[str, tuple[float, float]]  # the heights of each class
    highest: float
    classes: list[coverage.ClassCoverage]
    gaps: list[str]

    @classmethod
    def of(cls, summaries: Sequence[Summary]) -> "HeightChart":
        ranges = coverage.HEIGHT_RANGES
        counts = Counter(
            (int(summary.height / _BIN + 1e-6), summary.trainable)
            for summary in summaries
            if summary.terrain_class in ranges
        )
        bars = [
            Bar(index * _BIN, (index + 1) * _BIN, counts[index, True], counts[index, False])
            for index in sorted({index for index, _ in counts})
        ]
        highest = max([ranges["high"][1] + coverage.REACH, *(bar.high for bar in bars)])
        bands = {str(name): span for name, span in ranges.items()}
        bands["high"] = (ranges["high"][0], highest)
        return cls(bars, bands, highest, coverage.coverage(summaries), coverage.gaps(summaries))

    @property
    def tallest(self) -> int:
        return max([3, *(bar.used + bar.unused for bar in self.bars)])
