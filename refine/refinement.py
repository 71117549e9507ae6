"""Train a tracker until it makes each demonstration physical, or until time is up."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import torch

from mocap2e1.learning.ppo import learning_threads
from mocap2e1.motion import Motion
from mocap2e1.refine.coach import Coach
from mocap2e1.refine.config import RefineConfig
from mocap2e1.refine.reference import Demonstration
from mocap2e1.refine.search import search
from mocap2e1.refine.trial import Refinement, run_trial
from mocap2e1.robot import Robot
from mocap2e1.sim.device import on_device
from mocap2e1.terrain import Terrain

Progress = Callable[[float, str], None]
"""Takes the share of the time budget that is spent, and a line of status."""

_TRIAL_EVERY = 300  # steps of training for each frame, which keeps trials to a fifth of the time
_LEAST_STEPS = 60_000
_HELP_UNTIL = 3000  # steps of training for each frame
_SEARCH_FROM, _SEARCH_EVERY = 600, 900  # likewise; a search costs some 400
_PATIENCE = 10  # trials with no better rollout, after which the best one is kept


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
    on_checkpoint: Callable[[bytes], None] | None = None,
) -> Iterator[tuple[int, Refinement]]:
    """Refine with one tracker, so that each motion gains from the others' practice.

    Yields each demonstration's index and result as soon as it is final. `on_checkpoint` gets the
    tracker's file now and then: as `config.tracker`, it resumes the work.
    """
    config, report = config or RefineConfig(), on_progress or (lambda share, status: None)
    everyone = [_Pupil(d, config.budget(d.motion.duration)) for d in demonstrations]
    pupils, assigned = list(everyone), list[Motion]()

    def tell() -> None:
        share = sum(p.spent / p.budget if p in pupils else 1 for p in everyone) / len(everyone)
        status = f"{len(pupils)} motions left" if len(pupils) > 1 else str(pupils[0].best)
        report(min(share, 1), f"{coach.ppo.steps / 1e6:.1f} M steps; {status}")

    with on_device(config.device), learning_threads(config.seed):
        coach = Coach(robot, config.tracker)
        while True:
            for pupil in list(pupils):
                tell()
                pupil.sit_trial(coach, robot)
                if pupil.is_final:
                    pupils.remove(pupil)
                    yield everyone.index(pupil), pupil.best
            if not pupils:
                return
            if assigned != (motions := [p.way or p.demonstration.motion for p in pupils]):
                terrains = [pupil.demonstration.terrain for pupil in pupils]
                coach.assign(list(map(Demonstration, terrains, assigned := motions)))
            if any(pupil.most_help == 1 for pupil in pupils):
                coach.stir()
            _practise(coach, pupils, tell)
            if on_checkpoint:
                on_checkpoint(coach.weights())


@dataclass(eq=False)
class _Pupil:
    """One demonstration's way. Until a rollout is physical, `best` is the latest failure."""

    demonstration: Demonstration
    budget: float  # s
    spent: float = 0.0
    steps_per_frame: float = 0.0
    stale_trials: int = 0
    search_at: float = _SEARCH_FROM  # steps for each frame
    way: Motion | None = None  # physical, so it is easier to follow than the demonstration
    best: Refinement = field(default_factory=lambda: Refinement(None, None, {}))

    def sit_trial(self, coach: Coach, robot: Robot) -> None:
        started = time.monotonic()
        result = run_trial(coach.tracker, robot, self.demonstration, self.way)
        if not (result.rollout or self.best.rollout) and self.steps_per_frame >= self.search_at:
            self.way = search(coach.tracker, robot, self.demonstration) or self.way
            self.search_at = self.steps_per_frame + _SEARCH_EVERY * (3 if self.way else 1)
        self.stale_trials += 1
        if self.best.rollout is None or result.shortfall < self.best.shortfall:
            self.best, self.stale_trials = replace(result, tracker=coach.weights()), 0
        self.spent += time.monotonic() - started

    @property
    def most_help(self) -> float:
        if self.best.rollout or self.way:
            return 0.0
        return max(1 - self.steps_per_frame / _HELP_UNTIL, 0.0)

    @property
    def is_final(self) -> bool:
        stalled = self.stale_trials >= _PATIENCE
        return self.best.shortfall == 0 or stalled or self.spent >= self.budget


def _practise(coach: Coach, pupils: list[_Pupil], tell: Callable[[], None]) -> None:
    """Train until the next trial is due, and charge each pupil by its share of the frames."""
    frames = sum(len(pupil.demonstration.motion) for pupil in pupils)
    due = coach.ppo.steps + max(_TRIAL_EVERY * frames, _LEAST_STEPS)
    while coach.ppo.steps < due and any(pupil.spent < pupil.budget for pupil in pupils):
        started, steps = time.monotonic(), coach.ppo.steps
        coach.train(most_help=torch.tensor([pupil.most_help for pupil in pupils]))
        seconds = time.monotonic() - started
        for pupil in pupils:
            pupil.spent += seconds * len(pupil.demonstration.motion) / frames
            pupil.steps_per_frame += (coach.ppo.steps - steps) / frames
        tell()
