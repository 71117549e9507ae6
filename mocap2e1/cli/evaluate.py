"""`mocap2e1 eval`."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from mocap2e1.cli.common import Flag, print_json, print_table
from mocap2e1.cli.reporting import Reporter
from mocap2e1.errors import UserError
from mocap2e1.robot.description import Limits

if TYPE_CHECKING:
    from mocap2e1.train.playing import Episode
    from mocap2e1.viz.crossings import CrossingFigure


def run(
    policy: Path,
    /,
    *,
    course: str | None = None,
    terrain: Path | None = None,
    episodes: int = 100,
    seed: int = 0,
    limits: Limits = "highest",
    record: Path | None = None,
    figure: Path | None = None,
    references: Path = Path("starter"),
    json: Flag = False,
) -> None:
    """Score a policy on a course, in physical simulation with noise, delay and varied dynamics.

    Args:
        policy: A run's folder, or `pretrained`.
        course: flat (the default), steering, low, mid, high, hybrid, ood, top or any.
        terrain: Your own obstacles instead: a course file, or a mesh in metres with Z up.
        episodes: How many to run.
        seed: Seeds the courses, the starts and the robots.
        limits: `training` holds the motors to the vendor's more cautious figures.
        record: A folder for every episode, failed ones too, in the mujoco format.
        figure: A png of which references an episode is like, and of where hands and knees landed.
        references: The library that the figure compares with.
        json: Print the score as one JSON object.
    """
    from mocap2e1.train import evaluate

    if course and terrain:
        raise UserError("give --course or --terrain, not both")
    chosen, numbers = terrain or course or "flat", count(1)
    drawing = _drawing(figure, references) if figure else None
    with Reporter() as reporter:

        def note(episode: "Episode", failure: str | None) -> None:
            reporter.progress(f"running {chosen}", next(numbers) / episodes, "")
            if drawing:
                drawing.add(episode, failure)

        score = evaluate(
            policy, chosen, episodes, seed, limits=limits, record=record, on_episode=note
        )
    if drawing:
        drawing.save()
    if json:
        return print_json(score)
    low, high = score.interval
    print(
        f"{chosen}: {score.successes} of {episodes} episodes succeeded "
        f"({score.successes / episodes:.1%}; 95% interval {low:.1%} to {high:.1%})"
    )
    return print_table([[str(count), cause] for cause, count in score.failures.items()], "  ")


def _drawing(path: Path, references: Path) -> "CrossingFigure":
    from mocap2e1.train import TrainConfig
    from mocap2e1.train.selection import select_entries
    from mocap2e1.viz.crossings import CrossingFigure

    return CrossingFigure(path, list(select_entries(references, TrainConfig())))
