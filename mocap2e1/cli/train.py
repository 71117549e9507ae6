"""`mocap2e1 train`."""

import shlex
from pathlib import Path

from mocap2e1.cli.common import Flag, Output, say
from mocap2e1.cli.reporting import Reporter
from mocap2e1.train import RunRecord, TrainConfig


def run(
    library: Path,
    /,
    *,
    output: Output,
    minutes: float = TrainConfig.minutes,
    resume: Flag = False,
    unrefined: Flag = False,
    seed: int = TrainConfig.seed,
) -> None:
    """Train a policy on a library's motions, with PPO and an adversarial motion prior.

    Args:
        library: A library, or `starter`.
        output: The run's folder, for its checkpoint, its TensorBoard logs and a few episodes.
        minutes: How long to train.
        resume: Go on from the run's checkpoint for that long again, under its own settings.
        unrefined: Also learn from motions that are not physical.
        seed: Seeds the networks and the simulation.
    """
    from mocap2e1.train import train

    config = TrainConfig(minutes=minutes, unrefined=unrefined, seed=seed)
    with Reporter() as reporter:
        record = train(
            library,
            output,
            config,
            resume=resume,
            on_progress=lambda share, record: reporter.progress("training", share, _status(record)),
        )
    print(f"{output}: {_status(record)}")
    name = shlex.quote(str(output))
    say(f"To score it: mocap2e1 eval {name} --course flat\nTo drive it: mocap2e1 view {name}")


def _status(record: RunRecord) -> str:
    figures = record.figures
    text = (
        f"{record.steps / 1e6:.1f} M steps, {figures['task/falls_per_minute']:.1f} falls a minute, "
        f"{figures['task/velocity_error']:.2f} m/s off, style {figures['style/reward']:.2f}"
    )
    if figures["style/policy_score"] < -0.95:
        text += " (the discriminator is saturated: the policy moves like none of the references)"
    return text
