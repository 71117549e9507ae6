"""Train one policy from a library, and score it.

Names that need torch are imported on first use, so that a run can be described without it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mocap2e1.train.config import StyleConfig, TrainConfig
from mocap2e1.train.run import RunRecord, describe_run, is_run

if TYPE_CHECKING:
    from mocap2e1.train.driver import Driver
    from mocap2e1.train.evaluation import Score, evaluate
    from mocap2e1.train.trainer import train

__all__ = [
    "Driver",
    "RunRecord",
    "Score",
    "StyleConfig",
    "TrainConfig",
    "describe_run",
    "evaluate",
    "is_run",
    "train",
]

_MODULES = {"Driver": "driver", "Score": "evaluation", "evaluate": "evaluation", "train": "trainer"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
