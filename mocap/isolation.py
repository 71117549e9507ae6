"""Run a parser in a process of its own, where a damaged file can crash or hang nothing else."""

import contextlib
import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from mocap2e1.mocap.errors import ClipError

_Result = TypeVar("_Result")
_CHILD = f"import sys; sys.path[:0] = sys.argv[1:]; from {__name__} import _serve; _serve()"


def isolated(function: Callable[..., _Result], *arguments: Any, size: int) -> _Result:
    """Return `function(*arguments)`, given the time and memory that `size` bytes can need."""
    child = subprocess.run(
        [sys.executable, "-P", "-c", _CHILD, *sys.path],
        input=pickle.dumps((function, arguments, size)),
        capture_output=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        check=False,
    )
    if child.returncode < 0:
        raise ClipError("it is damaged: its parser crashed, or ran out of time or memory")
    if child.returncode:
        raise RuntimeError(child.stderr.decode(errors="replace"))
    result = pickle.loads(child.stdout)  # written by `_serve`, not by the user
    if isinstance(result, ClipError):
        raise result
    return result


def _serve() -> None:
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the reply
    function, arguments, size = pickle.load(sys.stdin.buffer)
    for kind, most in (
        (resource.RLIMIT_CPU, 10 + size // 100_000),
        (resource.RLIMIT_AS, 15 * 10**8 + 40 * size),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError, OSError):  # a lower limit is in force, or none exists
            resource.setrlimit(kind, (most, most))
    try:
        result = function(*arguments)
    except ClipError as error:
        result = error
    except MemoryError:
        result = ClipError("it is damaged: it claims far more data than it holds")
    pickle.dump(result, reply)
    reply.flush()
    os._exit(0)  # ufbx's objects are not safe to free
