"""A Ray cluster as a pool of workers. Only this process writes to the library."""

import contextlib
import logging
from concurrent.futures import Future
from pathlib import Path
from tempfile import TemporaryDirectory

from mocap2e1.cli.pipeline.options import Budget
from mocap2e1.cli.pipeline.outcome import Outcome
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.cli.pipeline.refinement import refine_entries
from mocap2e1.cli.pipeline.workers import Results, Work
from mocap2e1.errors import UserError
from mocap2e1.library import Entry, Library

_RETRIES = 2  # of a job whose worker or machine died


class Cluster:
    """A connection to a running cluster. With a budget, its workers refine what they retarget."""

    def __init__(self, address: str, budget: Budget | None, size: int | None = None) -> None:
        try:
            import ray
        except ImportError:
            raise UserError("--ray needs Ray: install mocap2e1 with its extra `ray`.") from None
        if address == "local":
            raise UserError("--ray needs a running cluster. Without it, every core here is used.")
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise UserError(f"No Ray cluster answers at {address}: {error}") from error
        machines = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        cores = min(filter(None, machines), default=1) if budget else 1  # refining uses them all
        self.size = size or max(sum(count // cores for count in machines), 1)
        self._ray, self._budget = ray, budget
        gpus = int(budget is not None and budget.device == "cuda")
        self._task = ray.remote(num_cpus=cores, num_gpus=gpus, max_retries=_RETRIES)(_run)

    def submit(self, work: Work, job: Job) -> Future[Results]:
        return self._task.remote(work, job, self._budget, Path.cwd()).future()

    def collect(self, future: Future[Results]) -> Results | None:
        error = future.exception()
        if isinstance(
            error, self._ray.exceptions.RayTaskError | self._ray.exceptions.RaySystemError
        ):
            cause = str(error).strip().splitlines()[-1]
            raise UserError(
                f"A machine of the cluster cannot do the work ({cause}). "
                "Each needs this version of mocap2e1, and the clips at the same paths."
            )
        return None if error else future.result()

    def close(self) -> None:
        self._ray.shutdown()


def _run(work: Work, job: Job, budget: Budget | None, folder: Path) -> Results:
    with contextlib.chdir(folder):
        results = work(job)
    if budget is None:
        return results
    with TemporaryDirectory() as scratch:
        library = Library.create(scratch)
        names = [library.add(result) for result in results if isinstance(result, Entry)]
        outcomes = refine_entries(library, names, budget)
        entries = [library.load(name) for name in library.names()]
        used = {entry.tracker for entry in entries if entry.tracker}
        errors = [
            o for o in (*results, *outcomes) if isinstance(o, Outcome) and o.status == "error"
        ]
        return [*(library.tracker_path(name).read_bytes() for name in used), *entries, *errors]
