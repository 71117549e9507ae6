"""How a conversion shows on the terminal."""

import shlex
import sys
import time
from collections import Counter
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Self

from mocap2e1.cli.common import print_json, print_table, progress_bars, say
from mocap2e1.cli.pipeline import Observer, Outcome

_LOG_SECONDS = 15.0


class Reporter(Observer):
    """Shows a bar on a terminal, and a line now and then in a log. Use it in a `with` block."""

    def __init__(self, *, json: bool = False) -> None:
        self._json, self._open = json, ExitStack()
        self._bars = progress_bars()
        self._bar = self._bars.add_task("", visible=False)
        self._task, self._logged = "", 0.0

    def __enter__(self) -> Self:
        if not self._bars.disable:
            self._open.enter_context(self._bars)
        if self._json:  # whatever a library prints must not end up in it
            self._open.enter_context(redirect_stdout(sys.stderr))
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()

    def progress(self, task: str, fraction: float, text: str) -> None:
        line = f"{task}: {text}" if text else task
        if task != self._task:
            self._bars.reset(self._bar, total=1, visible=True)
        self._bars.update(self._bar, completed=fraction, description=line)
        due = task != self._task or time.monotonic() - self._logged > _LOG_SECONDS
        if self._bars.disable and due:
            say(f"[{fraction:4.0%}] {line}")
            self._logged = time.monotonic()
        self._task = task

    def remark(self, text: str) -> None:
        say(f"note: {text}")

    def outcome(self, outcome: Outcome) -> None:
        if outcome.status == "error":
            say(f"error: {outcome.message}")
        elif not outcome.ok:
            say(
                f"error: {outcome.clip}: {outcome.name} could not be made physical: "
                f"{outcome.message}. It is filed as unrefined. "
                "More --minutes or another --seed tries again."
            )
        if outcome.name and not self._json:
            print_table([_row(outcome)])

    def conclude(self, outcomes: list[Outcome], library: Path) -> int:
        """Sum the outcomes up, and return the exit status."""
        if self._json:
            print_json(outcomes)
        if any(outcome.name for outcome in outcomes):
            counts = Counter("failed" if o.status == "error" else o.status for o in outcomes)
            tally = ", ".join(f"{count} {status}" for status, count in counts.items())
            say(f"{tally}. To look: mocap2e1 view {shlex.quote(str(library))}")
        return 0 if all(outcome.ok for outcome in outcomes) else 1


def _row(outcome: Outcome) -> list[str]:
    """Return cells of fixed widths, since rows are printed one by one."""
    status = "refined" if outcome.status == "refined" else "unrefined"
    ground = (outcome.terrain_class or "") + f" {outcome.height:.2f} m" * bool(outcome.height)
    length = f"{outcome.duration:5.1f} s" * bool(outcome.duration)
    remark = "(skipped: done before)" * outcome.skipped
    return [f"{outcome.name:<28}", f"{status:<9}", f"{ground:<13}", length, remark]
