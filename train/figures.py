"""What training logs about its task."""

from collections.abc import Sequence

from mocap2e1.train.references import References
from mocap2e1.train.task import Parkour
from mocap2e1.units import FPS


def task_figures(task: Parkour) -> dict[str, float]:
    falls = sum(int(n) for name, n in task.tally.items() if name not in ("steps", "overspeed"))
    return {
        "falls_per_minute": falls / _minutes(task),
        "velocity_error": task.tracking_error(),
        "following": task.episodes.guide.following.float().mean().item(),
        "breakdowns": task.sim.breakdowns,
    }


def take_failure_rates(task: Parkour) -> dict[str, float]:
    """Return how often each cause has struck, for each simulated minute since the last call."""
    rates = {name: int(n) / _minutes(task) for name, n in task.tally.items() if name != "steps"}
    task.tally.clear()
    return rates


def success_by_class(
    task: Parkour, references: References, classes: Sequence[str]
) -> dict[str, float]:
    """Return the share of recent tries, with exploration noise, that got up or down an edge."""
    lanes, curriculum, figures = task.lanes, task.episodes.curriculum, {}
    for head, name in enumerate(classes):
        own = (references.head[lanes.launch] == head) & curriculum.is_open
        for way, edges in (("up", own & (lanes.rise > 0)), ("down", own & (lanes.rise < 0))):
            if edges.any():
                figures[f"{name}_{way}"] = curriculum.success_at(edges).mean().item()
    return figures


def _minutes(task: Parkour) -> float:
    return max(int(task.tally["steps"]), 1) / FPS / 60
