"""Time commands on a usual input, and on one about ten times that size.

    python benchmarks/commands.py [--only PATTERN]

The peer, timed in the same run, is a Python that only imports NumPy and MuJoCo. A command's time
includes start-up. The API's is that of a second call in one process. All are CPU times.
"""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import tyro

from mocap2e1.cli.pipeline import ConvertOptions, convert
from mocap2e1.library import Library
from mocap2e1.mocap.synthetic import write_walk_bvh

COMMANDS = (
    "--help",
    "inspect walk.bvh",
    "convert walk.bvh -o new --no-refine",
    "convert walk.bvh -o done --no-refine",
    "convert walk.bvh -o new",
    "convert clips -o new --no-refine --jobs 1",
    "render done -o new/walk.png",
    "library motions",
    "library check motions",
    "library merge motions -o new",
    "inspect motions --report new/report.html",
    "export motions --format mjlab -o new",
    "train motions -o new --robots 64 --minutes 1e-6",
    "eval pretrained --course mid --episodes {size}0",
    "export pretrained --format onnx -o new",
)
_TIMED = """
import re, shutil, sys, time

times = []
for _ in range({calls}):
    shutil.rmtree("new", ignore_errors=True)
    {statement}
    times.append(time.process_time() - sum(times))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(*times, int(peak) / 1e3)
"""


def main(only: str = "") -> None:
    """The usual inputs are a 10 s walk, a folder of 5 of those, the starter and 10 episodes."""
    with TemporaryDirectory() as scratch:
        usual, large = prepare(Path(scratch), 1), prepare(Path(scratch), 10)
        peer = min(run(usual, "import numpy, mujoco")[0] for _ in range(3))
        print(f"The peer takes {peer:.2f} s.")
        show("command", "s", "/ peer", "API s", "10x s", "10x MB")
        for command in filter(re.compile(only).search, COMMANDS):
            first, second, _ = run(usual, calling(command.format(size=1)), calls=2)
            seconds, memory = run(large, calling(command.format(size=10)))
            figures = (first, first / peer, second, seconds)
            show(command, *(f"{figure:.2f}" for figure in figures), f"{memory:.0f}")


def show(command: str, *cells: str) -> None:
    print(command.ljust(50), *(cell.rjust(7) for cell in cells), flush=True)


def prepare(scratch: Path, size: int) -> Path:
    folder = scratch / str(size)
    (folder / "clips").mkdir(parents=True)
    write_walk_bvh(folder / "walk.bvh", steps=16 * size)
    convert(folder / "walk.bvh", folder / "done", ConvertOptions(refine=False))
    for number in range(5 * size):
        write_walk_bvh(folder / f"clips/{number}.bvh", steps=16)
    motions = Library.create(folder / "motions")
    motions.merge(Library.open("starter"))
    for entry in map(motions.load, motions.names()):
        for number in range(1, size):
            motions.add(replace(entry, name=f"{entry.name}-{number}"))
    return folder


def calling(command: str) -> str:
    return f"from mocap2e1.cli import main; assert main({command.split()}) == 0"


def run(folder: Path, statement: str, calls: int = 1) -> list[float]:
    """Return the CPU time of each call in a new Python, and then its peak memory in MB."""
    line = [sys.executable, "-c", _TIMED.format(statement=statement, calls=calls)]
    result = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return [float(figure) for figure in result.stdout.splitlines()[-1].split()]


if __name__ == "__main__":
    tyro.cli(main)
