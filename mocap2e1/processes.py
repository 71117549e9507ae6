"""Worker processes that their parent alone starts and stops.

A Ctrl-C inside an executor's or a future's code can leave one of their locks taken, and the
executor then never shuts down. So call them inside `ctrl_c_held`, and wait with `first_finished`.
"""

import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_IDLE_SECONDS = 20  # after which a worker leaves, as it must when its parent was killed


def new_worker() -> Any:
    """Return an executor with one process, which starts with its first job."""
    import loky

    return loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=_ONE_THREAD)


def stop_workers(workers: Iterable[Any]) -> None:
    """End these executors' processes, whatever they are doing."""
    with ctrl_c_held():
        for worker in workers:
            worker.shutdown(kill_workers=True)


def first_finished(futures: Iterable[Future[T]]) -> Future[T]:
    """Wait until one of the futures is done, and return it. Ctrl-C ends the wait."""
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    with ctrl_c_held():
        for future in futures:
            future.add_done_callback(finished.put)
    return finished.get()


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Delay Ctrl-C. A worker that starts meanwhile never hears it, and is ended by its parent."""
    from multiprocessing import resource_tracker

    with _handler_put_off():
        resource_tracker.ensure_running()  # a worker would start it, and starting it lifts the mask
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _handler_put_off() -> Iterator[None]:
    """A mask is not enough: any other thread may take the signal, and the handler then runs."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    heard: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            handler(signal.SIGINT, None)
