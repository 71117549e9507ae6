"""Named settings of the one trainer: ours, the paper's, and the rows of its Tables III and IV."""

from dataclasses import replace
from typing import Literal

from mocap2e1.learning.config import PpoConfig
from mocap2e1.train.config import PerceptionConfig, StyleConfig, SupportConfig, TrainConfig
from mocap2e1.units import DT

Preset = Literal[
    "default",
    "paper",
    "without-stage-2",
    "without-stage-3",
    "velocity-tracking",
    "single-amp",
    "distillation",
    "without-candidates",
    "without-relaxation",
]

_OURS, _UPDATE = TrainConfig(), 4096 * 24  # the paper's steps in one update
_UNGUIDED = replace(_OURS, distil_steps=0, advice=0, trim=0, guided=False, noise=0.5)

PRESETS: dict[Preset, TrainConfig] = {
    "default": _OURS,
    "paper": TrainConfig(
        steps=30_000 * _UPDATE,
        robots=4096,
        coarse_share=0,
        experts=4,
        hidden=(256, 128, 64),
        critic_hidden=(256, 128, 64),
        noise=1.0,
        distil_steps=0,
        advice=0,
        trim=0,
        guided=False,
        reference_starts=0.8,
        retries=0,
        drills=0,
        task_weight=0.5 * DT,
        failure_cost=0,
        ppo=PpoConfig(
            horizon=24,
            epochs=5,
            minibatches=4,
            discount=0.99,
            gae=0.95,
            clip=0.2,
            target_kl=0.01,
            learning_rate=1e-3,
            entropy=0.01,
            restraint=0,
        ),
        perception=PerceptionConfig(
            frames=5, actor_frames=1, features=32, actor_sees_features=True, recurrent=False
        ),
        style=StyleConfig(
            window=4,
            scan_stride=1,
            hidden=(512, 256),
            learning_rate=5e-6,
            updates=20,
            batch=4096,
            weight=1.0,
        ),
        support=SupportConfig(start=20_000 * _UPDATE, ramp=4000 * _UPDATE),
    ),
    "without-stage-2": replace(_UNGUIDED, support=SupportConfig(start=0)),
    "without-stage-3": replace(_OURS, support=None),
    "velocity-tracking": replace(
        _UNGUIDED, reference_starts=0, style=StyleConfig(weight=0), support=None
    ),
    "single-amp": replace(_OURS, style=StyleConfig(shared_head=True)),
    "distillation": replace(_OURS, distil_steps=1e15, support=None),
    "without-candidates": replace(_OURS, support=SupportConfig(candidates=False)),
    "without-relaxation": replace(_OURS, support=SupportConfig(last_beta=1)),
}

COMPARED_ON = ("low", "mid", "high", "hybrid", "ood", "top")
IN_THE_PAPER: dict[Preset, tuple[float | None, ...]] = {
    "default": (100, 98.44, 98.14, 96.34, 93.46, 93.46),
    "without-stage-2": (41.36, 21.14, 13.87, 0, 0, None),
    "without-stage-3": (100, 85.55, 79.69, 83.59, 85.11, 50.63),
    "velocity-tracking": (96.09, 0, 0, 0, 0, None),
    "single-amp": (100, 65.82, 0, 0, 44.29, None),
    "distillation": (100, 99.28, 95.10, 79.65, 65.33, None),
    "without-candidates": (99.17, 83.15, 71.53, None, None, 46.24),
    "without-relaxation": (99.56, 85.40, 83.20, None, None, 58.89),
}
"""The successes of Tables III and IV on those courses, in per cent."""
