"""`mocap2e1 ablate`."""

from pathlib import Path

from mocap2e1.cli.common import Flag, Output, print_json, print_table
from mocap2e1.cli.reporting import Reporter
from mocap2e1.learning.config import Device
from mocap2e1.train.presets import COMPARED_ON, IN_THE_PAPER, Preset


def run(
    library: Path,
    /,
    *,
    output: Output,
    steps: float = 20e6,
    rows: tuple[Preset, ...] = tuple(IN_THE_PAPER),
    episodes: int = 256,
    seed: int = 0,
    device: Device = "cpu",
    json: Flag = False,
) -> None:
    """Train the paper's ablations at one budget, and print our table beside the paper's.

    Args:
        library: A library, or `starter`.
        output: A folder for the runs. The same command goes on from what it holds.
        steps: How many each policy gets.
        rows: The presets to compare.
        episodes: How many on each course.
        seed: Seeds training and scoring.
        device: Where to learn.
        json: Print the scores as one JSON object.
    """
    from mocap2e1.train import ablate

    with Reporter() as reporter:
        scores = dict(
            ablate(
                library,
                output,
                steps,
                rows=rows,
                episodes=episodes,
                seed=seed,
                device=device,
                on_progress=reporter.progress,
            )
        )
    if json:
        return print_json(scores)
    print(f"Success in % after {steps / 1e6:g} M steps, and in brackets the paper's after 4,900 M")
    table = [["", *COMPARED_ON]]
    for row, own in scores.items():
        cells = (
            f"{100 * score.successes / score.episodes:.1f} ({'-' if theirs is None else theirs})"
            for score, theirs in zip(own, IN_THE_PAPER[row], strict=True)
        )
        table.append([row, *cells])
    return print_table(table)
