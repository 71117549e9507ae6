"""`mocap2e1 eval`."""

from pathlib import Path

from mocap2e1.cli.common import Flag, print_json, print_table
from mocap2e1.cli.reporting import Reporter


def run(
    policy: Path,
    /,
    *,
    course: str = "flat",
    episodes: int = 100,
    seed: int = 0,
    record: Path | None = None,
    json: Flag = False,
) -> None:
    """Score a policy on a course, in physical simulation with noise, delay and varied dynamics.

    Args:
        policy: A run's folder.
        course: flat, low, mid, high, hybrid, ood, top or any.
        episodes: How many to run.
        seed: Seeds the courses, the starts and the robots.
        record: A folder for every episode, failed ones too, in the mujoco format.
        json: Print the score as one JSON object.
    """
    from mocap2e1.train import evaluate

    with Reporter() as reporter:
        score = evaluate(
            policy,
            course,
            episodes,
            seed,
            record=record,
            on_progress=lambda share: reporter.progress(f"running the {course} course", share, ""),
        )
    if json:
        return print_json(score)
    low, high = score.interval
    print(
        f"{course}: {score.successes} of {episodes} episodes succeeded "
        f"({score.successes / episodes:.1%}; 95% interval {low:.1%} to {high:.1%})"
    )
    return print_table([[str(count), cause] for cause, count in score.failures.items()], "  ")
