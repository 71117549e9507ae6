"""Running the jobs: in this process if there is little to do, else in a pool of workers."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from typing import Any, Protocol

from mocap2e1.cli.pipeline.outcome import Outcome
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.errors import FileError
from mocap2e1.library import Entry
from mocap2e1.processes import ctrl_c_held, first_finished, new_worker, stop_workers

Results = Sequence[Entry | Outcome | bytes]
"""What a job gave: entries, errors, and the weights of any trackers that its entries name."""

Work = Callable[[Job], Results]

SMALL_BATCH = 4_000_000
"""Bytes of clips that take less time to convert than worker processes take to start."""


class Pool(Protocol):
    """Workers, on this machine or on many."""

    size: int  # how many jobs it runs at once

    def submit(self, work: Work, job: Job) -> Future[Results]: ...

    def collect(self, future: Future[Results]) -> Results | None:
        """Return a finished job's results, or None if its worker died."""

    def close(self) -> None:
        """Stop whatever still runs."""


def run_locally(
    work: Work, jobs: list[Job], workers: int | None = None
) -> Generator[tuple[Job, Results]]:
    """Yield each job with its results. By default a large batch gets a worker for each core."""
    small = len(jobs) == 1 or (workers is None and sum(job.size for job in jobs) < SMALL_BATCH)
    if small or workers == 1:
        yield from ((job, work(job)) for job in jobs)
    else:
        yield from run_in_pool(work, jobs, _Processes(workers))


def run_in_pool(work: Work, jobs: list[Job], pool: Pool) -> Generator[tuple[Job, Results]]:
    """Yield each job with its results, as they finish. Closing the iterator closes the pool."""
    waiting = sorted(jobs, key=lambda job: job.size)
    running: dict[Future[Results], Job] = {}

    def fill() -> None:
        while waiting and len(running) < pool.size:
            job = waiting.pop()  # the largest first, so that the workers finish together
            with ctrl_c_held():
                running[pool.submit(work, job)] = job

    with closing(pool):
        fill()
        while running:
            future = first_finished(running)
            job, results = running.pop(future), pool.collect(future)
            fill()
            if results is None:
                cause = "the process that worked on it crashed or ran out of memory"
                results = [Outcome.of_error(job.clip, FileError(job.clip, cause))]
            yield job, results


class _Processes:
    """One executor per worker, so that one that dies takes only its own clip with it."""

    def __init__(self, size: int | None) -> None:
        import loky

        self.size: int = size or loky.cpu_count()
        self._idle: list[Any] = []
        self._busy: dict[Future[Results], Any] = {}

    def submit(self, work: Work, job: Job) -> Future[Results]:
        executor = self._idle.pop() if self._idle else new_worker()
        future = executor.submit(work, job)
        self._busy[future] = executor
        return future

    def collect(self, future: Future[Results]) -> Results | None:
        executor = self._busy.pop(future)
        if isinstance(future.exception(), BrokenExecutor):
            return None
        self._idle.append(executor)
        return future.result()

    def close(self) -> None:
        stop_workers([*self._busy.values(), *self._idle])
