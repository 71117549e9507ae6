"""Time whole commands, start-up included, on small and large inputs.

The peer, timed in the same run, is a Python that only imports NumPy and MuJoCo.

    python benchmarks/commands.py [--entries N] [--repeats N]
"""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import tyro

from mocap2e1.cli.common import print_table
from mocap2e1.cli.pipeline import ConvertOptions, convert
from mocap2e1.library import Library
from mocap2e1.mocap.synthetic import write_walk_bvh

PEER = "python -c 'import numpy, mujoco'"
COMMANDS = (
    "--help",
    "inspect walk.bvh",
    "convert walk.bvh -o new --no-refine",
    "convert walk.bvh -o small --no-refine",
    "convert folder -o new --no-refine --jobs 1",
    "convert folder -o new --no-refine",
    "library small",
    "library large",
    "library check large",
    "export small --format mjlab -o new",
    "export large --format mjlab -o new",
)


def main(entries: int = 300, repeats: int = 3) -> None:
    """Print each command's best times. `walk.bvh` lasts 10 s, and `folder` holds 20 like it."""
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        prepare(entries)
        calls = {PEER: ["-c", "import numpy, mujoco"]}
        calls |= {command: ["-m", "mocap2e1", *command.split()] for command in COMMANDS}
        best = {name: min(run(call) for _ in range(repeats)) for name, call in calls.items()}
    rows = [
        [name, f"{wall:.2f}", f"{cpu:.2f}", f"{cpu / best[PEER][1]:.1f}"]
        for name, (wall, cpu) in best.items()
    ]
    print_table([["command", "wall s", "CPU s", "CPU / peer"], *rows])


def prepare(entries: int) -> None:
    write_walk_bvh(Path("walk.bvh"), steps=16)
    Path("folder").mkdir()
    for number in range(20):
        shutil.copy("walk.bvh", f"folder/{number}.bvh")
    convert("walk.bvh", "small", ConvertOptions(refine=False))
    entry, large = Library.open("small").load("walk"), Library.create("large")
    for number in range(entries):
        large.add(replace(entry, name=str(number)))


def run(arguments: list[str]) -> tuple[float, float]:
    """Return a Python's wall time and CPU time."""
    shutil.rmtree("new", ignore_errors=True)
    began, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    tyro.cli(main)
