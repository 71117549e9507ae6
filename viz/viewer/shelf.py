"""The list of motions: filtered, sorted, and cut into pages."""

import re
from dataclasses import dataclass, field, replace
from math import isnan

from mocap2e1.viz.catalog import Item

PAGE = 100
"""Rows that the browser holds at a time."""

_FIGURES = ("duration", "height", "speed")


@dataclass
class Shelf:
    items: list[Item] = field(default_factory=list)
    search: str = ""
    terrain_class: str = ""
    status: str = ""
    order: str = "name"
    descending: bool = False
    page: int = 0
    _unreadable: set[tuple[str, object]] = field(default_factory=set)

    @property
    def orders(self) -> list[str]:
        """What the list can be sorted by: every measure that any entry has."""
        summaries = [item.summary for item in self.items if item.summary]
        measures = {name for summary in summaries for name in summary.measures}
        return list(dict.fromkeys(["name", *(_FIGURES if summaries else ()), *sorted(measures)]))

    @property
    def column(self) -> str:
        """What the rows show: what they are sorted by, or else the duration."""
        return "duration" if self.order == "name" else self.order

    def choose(self, name: str, value: str) -> None:
        """Apply a choice from the page."""
        self.page = int(value) if name == "page" else 0
        if name == "descending":
            self.descending = not self.descending
        elif name in ("search", "terrain_class", "status", "order"):
            setattr(self, name, value)

    def find(self, key: str) -> Item | None:
        return next((item for item in self.items if item.key == key), None)

    def first(self) -> Item | None:
        """Return the item to open with: a damaged one only if there is no other."""
        return min(self.listed() or self.items, key=lambda i: i.kind == "damaged", default=None)

    def mark_damaged(self, item: Item) -> Item:
        """Note damage that only reading an entry's arrays shows. Return the item as now listed."""
        if item.summary:
            self._unreadable.add((item.key, item.summary.arrays))
            self.stock(self.items)
        return self.find(item.key) or item

    def stock(self, items: list[Item]) -> None:
        self.items = [
            replace(item, kind="damaged", summary=None)
            if item.summary and (item.key, item.summary.arrays) in self._unreadable
            else item
            for item in items
        ]

    def listed(self) -> list[Item]:
        """Return the items that pass the filters, in order. Those with no value come last."""
        return self._sorted([item for item in self.items if self._passes(item)])

    def value(self, item: Item) -> float | None:
        if not item.summary:
            return None
        if self.column in _FIGURES:
            return float(getattr(item.summary, self.column))
        value = item.summary.measures.get(self.column)
        return None if value is None or isnan(value) else value

    def beside(self, item: Item | None, step: int) -> Item | None:
        """Return the item so many rows from this one, even if an edit has filtered this one out."""
        listed = self._sorted([i for i in self.items if i is item or self._passes(i)])
        row = listed.index(item) + step if item in listed else 0
        return listed[row] if 0 <= row < len(listed) else None

    def turn_to(self, item: Item | None) -> None:
        listed = self.listed()
        self.page = listed.index(item) // PAGE if item in listed else 0

    def _sorted(self, items: list[Item]) -> list[Item]:
        if self.order == "name":
            return sorted(items, key=lambda item: _natural(item.name), reverse=self.descending)
        sign = -1 if self.descending else 1
        return sorted(items, key=lambda i: (self.value(i) is None, sign * (self.value(i) or 0)))

    def _passes(self, item: Item) -> bool:
        tags = item.summary.tags if item.summary else ()
        text = " ".join([item.name, *tags]).casefold()
        return (
            all(word in text for word in self.search.casefold().split())
            and self.terrain_class in ("", item.summary and item.summary.terrain_class)
            and self.status in ("", *item.states)
        )


def _natural(name: str) -> str:
    """Return a key that sorts "take_2" before "take_10"."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), name.casefold())
