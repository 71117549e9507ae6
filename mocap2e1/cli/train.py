"""`mocap2e1 train`."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from mocap2e1.cli.common import Flag, Output, say
from mocap2e1.cli.reporting import Reporter
from mocap2e1.learning.config import Device
from mocap2e1.train import PRESETS, Preset, RunRecord, TrainConfig


def run(
    library: Path,
    /,
    *,
    output: Output,
    minutes: float = TrainConfig.minutes,
    steps: float | None = None,
    resume: Flag = False,
    start_from: Path | None = None,
    terrain: tuple[Path, ...] = (),
    preset: Preset = "default",
    unrefined: Flag = False,
    seed: int = TrainConfig.seed,
    device: Device = "cpu",
    robots: int | None = None,
) -> None:
    """Train a depth-camera policy on a library's motions, with PPO and an adversarial motion prior.

    Args:
        library: A library, or `starter`.
        output: The run's folder, for its checkpoint, its TensorBoard logs and a few episodes.
        minutes: How long to train.
        steps: Stop sooner, once the policy has had this many steps in all.
        resume: Go on from the run's checkpoint for that long again, under its own settings.
        start_from: Fine-tune this run, or `pretrained`.
        terrain: Your own obstacles to practise on: course files, or meshes in metres with Z up.
        preset: Our settings, the paper's, or one of its ablations.
        unrefined: Also learn from motions that are not physical.
        seed: Seeds the networks and the simulation.
        device: Where to learn. `cuda` simulates there too, if MuJoCo Warp is installed.
        robots: How many to simulate at once. Give a core 384 or more, and a GPU thousands.
    """
    from mocap2e1.train import train

    config = replace(PRESETS[preset], minutes=minutes, unrefined=unrefined, seed=seed)
    config = config if robots is None else config.with_robots(robots)
    with Reporter() as reporter:
        record = train(
            library,
            output,
            replace(config, steps=steps or config.steps),
            resume=resume,
            start_from=start_from,
            courses=terrain,
            device=device,
            on_progress=lambda share, record: reporter.progress("training", share, _status(record)),
        )
    if os.environ.get("RANK", "0") == "0":
        print(f"{output}: {_status(record)}")
        name = shlex.quote(str(output))
        say(f"To score it: mocap2e1 eval {name} --course low\nTo drive it: mocap2e1 view {name}")


def _status(record: RunRecord) -> str:
    figures = record.figures
    text = (
        f"{record.steps / 1e6:.1f} M steps, {figures['task/falls_per_minute']:.1f} falls a minute"
    )
    for name in record.references:
        if (success := figures.get(f"success/{name}_up")) is not None:
            text += f", {name} {success:.0%}"
    if figures["style/policy_score"] < -0.95:
        text += " (the discriminator is saturated: the policy moves like none of the references)"
    return text
