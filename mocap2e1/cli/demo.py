"""`mocap2e1 demo`."""

import shlex
from pathlib import Path

from mocap2e1.cli.common import Output, print_table, say
from mocap2e1.cli.pipeline import Budget, ConvertOptions, Observer, convert
from mocap2e1.cli.reporting import Reporter
from mocap2e1.errors import FileError, UserError
from mocap2e1.library import Entry, Library, write_folder

_MARKER = ".mocap2e1-demo"


def run(*, output: Output = Path("demo"), minutes: float = 2.0, train_minutes: float = 0.3) -> None:
    """Take a walk of our own making through every stage: convert, export, render and train.

    Args:
        output: The folder for all that it makes.
        minutes: The most time to spend on making the walk physical.
        train_minutes: How long to train a policy. The default is a start only; 0 skips it.
    """
    if output.exists() and not (output / _MARKER).exists() and any(output.iterdir()):
        raise FileError(output, "this folder holds other files", "Name another one with -o")
    options = ConvertOptions(budget=Budget(minutes=minutes))
    write_folder(output, {_MARKER: b""})
    with Reporter() as reporter:
        entry = _convert_walk(output, options, reporter)
        made = _show(entry, output, reporter)
        if train_minutes:
            made |= _train(output, train_minutes, reporter)
    print("\nMade:")
    print_table([[str(path), what] for path, what in made.items()], indent="  ")
    library, run = (shlex.quote(str(output / name)) for name in ("library", "run"))
    print("\nNext:")
    print_table(
        [
            [f"mocap2e1 view {library}", "look at the walk in the browser"],
            [f"mocap2e1 convert CLIP -o {library}", "add a clip of your own"],
            [f"mocap2e1 train {library} -o {run}" + " --resume" * bool(train_minutes), "train"],
        ],
        indent="  ",
    )


def _convert_walk(output: Path, options: ConvertOptions, observer: Observer) -> Entry:
    from mocap2e1.mocap.synthetic import write_walk_bvh

    say("A first run takes a little longer, since it compiles its numerical code.")
    write_walk_bvh(output / "walk.bvh")
    outcome, *_ = convert(output / "walk.bvh", output / "library", options, observer)
    if not (outcome.ok and outcome.name):
        raise UserError("The demo stops here, since it has no physical walk.")
    return Library.open(output / "library").load(outcome.name)


def _show(entry: Entry, output: Path, observer: Observer) -> dict[Path, str]:
    from mocap2e1.exchange import export_entry
    from mocap2e1.viz import render

    observer.progress("drawing the walk", 0.0, "")
    render(output / "library" / entry.name, output / "walk.png")
    error, robust = entry.measures["body_error"], entry.measures["robust"]
    return {
        output / "walk.bvh": f"a person's walk of {entry.motion.duration:.1f} s",
        output
        / "library": f"the E1's: physical, {100 * error:.1f} cm from it, {robust:.0%} robust",
        output / "walk.png": "the person, the retargeted and the simulated robot",
        export_entry(entry, "mujoco", output / "mujoco"): "that rollout, for stock MuJoCo",
    }


def _train(output: Path, minutes: float, observer: Observer) -> dict[Path, str]:
    from mocap2e1.train import TrainConfig, is_run, train

    record = train(
        output / "library",
        output / "run",
        TrainConfig(minutes=minutes),
        resume=is_run(output / "run"),
        on_progress=lambda share, record: observer.progress("training a policy", share, ""),
    )
    return {output / "run": f"the first {record.steps:,} steps of a policy's training"}
