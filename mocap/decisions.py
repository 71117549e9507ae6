"""A record of what the reader decided about a file, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mocap2e1.mocap.errors import ClipError, listed, shown


@dataclass
class Decisions:
    """One sentence per topic."""

    made: dict[str, str] = field(default_factory=dict)

    def note(self, topic: str, text: str) -> None:
        self.made[topic] = text

    def assume(self, topic: str, text: str) -> None:
        """Record a decision that the file did not settle, so that the user is shown it."""
        self.note(topic, f"assumed: {text}")

    def pick_animation(
        self, names: Sequence[str], durations: Sequence[float], wanted: str | None
    ) -> int:
        """Return the index of the wanted animation, or else of the longest."""
        if not names:
            raise ClipError("it holds no animation", "Export it with its animation baked in")
        if wanted is not None:
            index = _find("animation", names, wanted)
        else:
            index = max(range(len(names)), key=durations.__getitem__)
        if wanted is None and len(names) > 1:
            text = f"the longest of {listed(names)}; --animation picks another"
            self.assume("animation", f"{shown(names[index])}, {text}")
        else:
            self.note("animation", shown(names[index]))
        return index

    def pick_subject(self, names: Sequence[str], wanted: str | None) -> int:
        """Return the index of the wanted person. There is no default among several."""
        if len(names) == 1:
            return 0
        if wanted is None:
            raise ClipError(
                f"it holds {len(names)} people: {listed(names)}",
                "Pick one with --subject, by name or as #1, #2 and so on",
            )
        index = _find("subject", names, wanted)
        self.note("subject", f"{shown(names[index])}, of {listed(names)}")
        return index


def _find(what: str, names: Sequence[str], wanted: str) -> int:
    """Return the index that a place such as "#2", a name, or part of one name picks."""
    key, lowered = wanted.casefold(), [name.casefold() for name in names]
    for matches in (
        [index for index, name in enumerate(lowered) if key in (name, f"#{index + 1}")],
        [index for index, name in enumerate(lowered) if key in name],
    ):
        if len(matches) == 1:
            return matches[0]
    raise ClipError(
        f"no one {what} in it is called '{wanted}'",
        f"Give --{what} one of {listed(names)}, or its place as #1, #2 and so on",
    )
