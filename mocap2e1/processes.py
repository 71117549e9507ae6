"""Worker processes that their parent alone starts and stops."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_IDLE_SECONDS = 20  # after which a worker leaves, as it must when its parent was killed


def new_worker() -> Any:
    """Return an executor with one process. Submit its first job inside `ctrl_c_held`."""
    import loky

    return loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=_ONE_THREAD)


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Delay Ctrl-C. A worker that starts meanwhile never hears it, and is ended by its parent."""
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # a worker would start it, and starting it lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
