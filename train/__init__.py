"""Train one policy from a library, and score it.

Names that need torch are imported on first use, so that a run can be described without it.
"""

from typing import TYPE_CHECKING

from mocap2e1.lazy import lazy_names
from mocap2e1.train.config import PerceptionConfig, StyleConfig, SupportConfig, TrainConfig
from mocap2e1.train.presets import PRESETS, Preset
from mocap2e1.train.run import RunRecord, describe_run, is_run

if TYPE_CHECKING:
    from mocap2e1.train.ablation import ablate
    from mocap2e1.train.deploy.onnx_export import export_policy
    from mocap2e1.train.driver import Driver
    from mocap2e1.train.evaluation import Score, evaluate
    from mocap2e1.train.trainer import train

__all__ = [
    "PRESETS",
    "Driver",
    "PerceptionConfig",
    "Preset",
    "RunRecord",
    "Score",
    "StyleConfig",
    "SupportConfig",
    "TrainConfig",
    "ablate",
    "describe_run",
    "evaluate",
    "export_policy",
    "is_run",
    "train",
]

__getattr__ = lazy_names(
    __name__,
    {
        "Driver": "driver",
        "Score": "evaluation",
        "ablate": "ablation",
        "evaluate": "evaluation",
        "export_policy": "deploy.onnx_export",
        "train": "trainer",
    },
)
