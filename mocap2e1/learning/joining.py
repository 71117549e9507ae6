"""How a team comes together: started by `torchrun`, or by its first member on this machine."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from torch import distributed

from mocap2e1.learning.team import DesertedError
from mocap2e1.processes import ctrl_c_held, first_finished, new_worker, stop_workers

Work = Callable[[], object]

_LAST_WORDS = 5  # s to wait for the reason why a helper has stopped


def is_launched() -> bool:
    """Return whether `torchrun` or the caller has decided who is in the team."""
    return "WORLD_SIZE" in os.environ or distributed.is_initialized()


@contextmanager
def joined(helpers: int, work: Work) -> Iterator[None]:
    """Be in a team. Its `helpers` are started here, and do `work` while the caller does its own."""
    with ExitStack() as stack:
        if helpers:
            stack.enter_context(_leading(helpers, work))
        elif int(os.environ.get("WORLD_SIZE", "1")) > 1 and not distributed.is_initialized():
            distributed.init_process_group("gloo")
            stack.enter_context(_membership())
        yield


@contextmanager
def _leading(helpers: int, work: Work) -> Iterator[None]:
    with ExitStack() as stack:
        meeting = Path(stack.enter_context(TemporaryDirectory()), "meeting")
        workers: list[Any] = [new_worker() for _ in range(helpers)]
        stack.callback(stop_workers, workers)
        with ctrl_c_held():
            answers = [worker.submit(callable, work) for worker in workers]
        for answer in answers:  # gloo would wait half an hour for a helper that could not start
            first_finished([answer]).result()
        with ctrl_c_held():
            jobs = [
                worker.submit(_help, work, meeting, rank, helpers + 1)
                for rank, worker in enumerate(workers, 1)
            ]
        _meet(meeting, 0, helpers + 1)
        try:
            with _membership():
                yield
        except DesertedError:
            with ctrl_c_held():
                ended = wait(jobs, _LAST_WORDS).done
            for job in ended:
                with suppress(DesertedError, BrokenExecutor):
                    job.result()  # raises what made that helper leave
            raise


def _help(work: Work, meeting: Path, rank: int, size: int) -> None:
    _meet(meeting, rank, size)
    with _membership():
        work()


def _meet(meeting: Path, rank: int, size: int) -> None:
    """Join over loopback. By itself, gloo would listen at the host's own address."""
    environment = os.environ.copy()
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    try:
        distributed.init_process_group("gloo", f"file://{meeting}", rank=rank, world_size=size)
    finally:
        del os.environ["GLOO_SOCKET_IFNAME"]
        os.environ.update(environment)


@contextmanager
def _membership() -> Iterator[None]:
    try:
        yield
        distributed.barrier()  # a member that exits straight after an exchange may abort in gloo
    finally:
        distributed.destroy_process_group()
