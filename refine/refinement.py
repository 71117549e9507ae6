"""Train a tracker until it makes each demonstration physical, or until time is up."""

import time
from collections.abc import Callable, Iterator, Sequence

from mocap2e1.learning.ppo import learning_threads
from mocap2e1.motion import Motion
from mocap2e1.refine.coach import Coach
from mocap2e1.refine.config import RefineConfig
from mocap2e1.refine.reference import Demonstration
from mocap2e1.refine.trial import Refinement, run_trial
from mocap2e1.robot import Robot
from mocap2e1.terrain import Terrain

Progress = Callable[[float, str], None]
"""Takes the share of the time budget that is spent, and a line of status."""

_STEPS_PER_FRAME = 600  # of training between trials, which keeps trials to a fifth of the time
_LEAST_STEPS = 100_000
_PATIENCE = 8  # trials with no better rollout, after which the best one is kept
_HELP_UNTIL = 0.6  # share of the budget


def refine(
    motion: Motion,
    terrain: Terrain,
    robot: Robot,
    config: RefineConfig | None = None,
    on_progress: Progress | None = None,
) -> Refinement:
    """Turn a retargeted motion into a physical rollout, or say when and why that fails."""
    ((_, result),) = refine_together([Demonstration(terrain, motion)], robot, config, on_progress)
    return result


def refine_together(
    demonstrations: Sequence[Demonstration],
    robot: Robot,
    config: RefineConfig | None = None,
    on_progress: Progress | None = None,
) -> Iterator[tuple[int, Refinement]]:
    """Refine with one tracker, so that each motion gains from the others' practice.

    Yields each demonstration's index and result as soon as it is final.
    """
    config, report = config or RefineConfig(), on_progress or (lambda share, status: None)
    budget = config.budget(sum(motion.duration for _, motion in demonstrations))
    started = time.monotonic()

    def spent() -> float:
        return min((time.monotonic() - started) / max(budget, 1e-9), 1.0)

    resumed = config.checkpoint is not None and config.checkpoint.exists()
    with learning_threads(config.seed):
        coach = Coach(robot, config.checkpoint if resumed else config.tracker)
        open_ = {index: _Best() for index in range(len(demonstrations))}
        assigned: list[int] = []
        while True:
            last_round = spent() == 1
            for index, best in list(open_.items()):
                report(spent(), "trying the tracker")
                best.offer(run_trial(coach.tracker, robot, demonstrations[index]))
                if best.is_final or last_round:
                    yield index, open_.pop(index).result
            if not open_:
                break
            if assigned != list(open_):
                assigned = list(open_)
                coach.assign([demonstrations[index] for index in assigned])
            frames = sum(len(demonstrations[index].motion) for index in assigned)
            next_trial = coach.ppo.steps + max(_STEPS_PER_FRAME * frames, _LEAST_STEPS)
            while coach.ppo.steps < next_trial and spent() < 1:
                coach.train(most_help=max(1 - spent() / _HELP_UNTIL, 0))
                report(spent(), f"{coach.ppo.steps / 1e6:.1f} M steps; {open_[assigned[0]].result}")
            if config.checkpoint:
                coach.save(config.checkpoint)
    if config.checkpoint:
        config.checkpoint.unlink(missing_ok=True)


class _Best:
    """The best result so far for one demonstration; until one is physical, the latest failure."""

    def __init__(self) -> None:
        self.result = Refinement(None, None, {})
        self._stale_trials = 0

    def offer(self, result: Refinement) -> None:
        self._stale_trials += 1
        if self.result.rollout is None or result.shortfall < self.result.shortfall:
            self.result, self._stale_trials = result, 0

    @property
    def is_final(self) -> bool:
        return self.result.shortfall == 0 or self._stale_trials >= _PATIENCE
