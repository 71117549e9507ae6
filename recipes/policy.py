"""`python -m recipes.policy RUN` makes a run the package's `pretrained`."""

import csv
from pathlib import Path

import tyro
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mocap2e1.train.checkpoint import write_slim
from mocap2e1.train.run import PRETRAINED

_CURVE, _MOST_ROWS = PRETRAINED / "curve.csv", 200


def ship(run: Path, /) -> None:
    """Copy a run's settings, its weights in half precision and its learning curve.

    The shipped curve keeps its rows from before the run began.
    """
    write_slim(run, PRETRAINED)
    log = EventAccumulator(str(run), size_guidance={"scalars": 0}).Reload()
    names = [name for name in log.Tags()["scalars"] if name.startswith(("success/", "failures/"))]
    rows: dict[int, dict[str, str]] = {}
    for name in names:
        for event in log.Scalars(name):
            rows.setdefault(event.step, {"steps": str(event.step)})[name] = f"{event.value:.2f}"
    with _CURVE.open() as file:
        earlier = [row for row in csv.DictReader(file) if int(row["steps"]) < min(rows)]
    with _CURVE.open("w") as file:
        table = csv.DictWriter(file, ["steps", *names], lineterminator="\n")
        table.writeheader()
        table.writerows(earlier)
        table.writerows(rows[step] for step in sorted(rows)[:: len(rows) // _MOST_ROWS + 1])


if __name__ == "__main__":
    tyro.cli(ship)
