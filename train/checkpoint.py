"""Reading a run's checkpoint, and making a small copy of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import Tensor

from mocap2e1.errors import FileError
from mocap2e1.learning.storage import load_state, save_state
from mocap2e1.train.run import CHECKPOINT, read_record, resolve, write_record


@contextmanager
def restoring(run: Path | str) -> Iterator[dict[str, Any]]:
    """Give a run's state, for loading into networks that may turn out not to fit it."""
    path = resolve(run) / CHECKPOINT
    try:
        yield load_state(path)
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        if isinstance(error, FileError):
            raise
        raise FileError(path, "this checkpoint does not fit the settings of its run") from error


def write_slim(run: Path | str, folder: Path) -> None:
    """Copy a run with half-precision weights and no momenta. Training can go on from it."""
    folder.mkdir(parents=True, exist_ok=True)
    save_state(folder / CHECKPOINT, _slim(load_state(resolve(run) / CHECKPOINT)))
    write_record(folder, read_record(run))


def _slim(state: dict[str, Any]) -> dict[str, Any]:
    if "param_groups" in state:
        return state | {"state": {}}
    halved = {k: v.half() for k, v in state.items() if isinstance(v, Tensor) and v.dim() == 2}
    return state | halved | {k: _slim(v) for k, v in state.items() if isinstance(v, dict)}
