"""Running the jobs: in this process if there is little to do, else in one process per core."""

import signal
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from mocap2e1.cli.pipeline.outcome import Outcome
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.errors import FileError
from mocap2e1.library import Entry

Results = list[Entry | Outcome]

SMALL_BATCH = 4_000_000
"""Bytes of clips that take less time to convert than worker processes take to start."""

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_IDLE_SECONDS = 20  # after which a worker leaves, as it must when its parent was killed


def run_jobs(
    work: Callable[[Job], Results], jobs: list[Job], workers: int | None = None
) -> Generator[tuple[Job, Results]]:
    """Yield each job with its results, as they finish. Closing the iterator stops the workers."""
    if workers == 1 or len(jobs) < 2 or (not workers and sum(j.size for j in jobs) < SMALL_BATCH):
        yield from ((job, work(job)) for job in jobs)
        return
    import loky

    # One executor per worker, so that a reader that crashes takes only its own clip with it.
    waiting = sorted(jobs, key=lambda job: job.size)
    lanes = [_lane() for _ in jobs[: workers or loky.cpu_count()]]
    running: dict[Future[Results], tuple[int, Job]] = {}

    def feed(lane: int) -> None:
        if waiting:
            job = waiting.pop()  # the largest first, so that the lanes finish together
            running[lanes[lane].submit(work, job)] = lane, job

    try:
        for lane in range(len(lanes)):
            feed(lane)
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            lane, job = running.pop(future)
            try:
                results = future.result()
            except BrokenExecutor:
                cause = "the process that read it crashed or ran out of memory"
                results = [Outcome.of_error(job.clip, FileError(job.clip, cause))]
                lanes[lane] = _lane()
            feed(lane)
            yield job, results
    finally:
        for executor in lanes:
            executor.shutdown(kill_workers=bool(running))


def _lane() -> Any:
    import loky

    return loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=_ignore_ctrl_c, env=_ONE_THREAD)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends the workers
