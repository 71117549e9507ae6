"""`mocap2e1 export`."""

from pathlib import Path
from typing import Literal

from mocap2e1 import exchange, train
from mocap2e1.cli.common import Flag, Output, say
from mocap2e1.errors import FileError
from mocap2e1.exchange import Format
from mocap2e1.library import is_library, locate


def run(
    path: Path,
    /,
    *,
    format: Literal[Format, "onnx"] = "mujoco",
    output: Output,
    retargeted: Flag = False,
    fps: int | None = None,
    waist_roll: Flag = False,
) -> int:
    """Write motions, each with its terrain, for other tools; or a policy, for the robot.

    Args:
        path: LIBRARY, of which all but the rejected entries are written, or LIBRARY/NAME.
            For onnx, a run or `pretrained`.
        format: The layout of the files. BeyondMimic reads noetix-mimic and mjlab-csv.
        output: The folder to write to.
        retargeted: Write the kinematic motion, also of entries that have a refined one.
        fps: The rate to write. By default 50, and 30 for a csv.
        waist_roll: Write 24 joints, for a model of the E1 that has waist roll.
    """
    if format == "onnx":
        print(train.export_policy(path, output))
        return 0
    if train.is_run(path):
        raise FileError(path, "this is a policy, not a library", "Export it with --format onnx")
    if not (located := locate(path)):
        cause = "this is neither a library nor an entry" if path.exists() else "it does not exist"
        raise FileError(path, cause, "`mocap2e1 convert` makes a library")
    library, names = located
    status, written = 0, 0
    for name in names:
        try:
            entry = library.load(name)
        except FileError as error:
            say(f"error: {error}")
            status = 1
            continue
        if entry.verdict == "reject" and is_library(path):
            say(f"{name} is left out: it was rejected.")
            continue
        file = exchange.export_entry(
            entry, format, output, retargeted=retargeted, fps=fps, waist_roll=waist_roll
        )
        if not entry.refined and not retargeted:
            say(f"{name} is unrefined: its motion is kinematic, and may not be physical.")
        print(file)
        written += 1
    if not written and not status:
        raise FileError(path, "it has no entry to export")
    return status
