"""How fast a long BVH take is read, beside `numpy.loadtxt` on its numbers alone.

    python benchmarks/reading.py [--clip FILE.bvh] [--minutes 3 30]

The clip is played back and forth at 120 fps until it is long enough.
"""

import re
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tyro

from mocap2e1.mocap import read_clip
from mocap2e1.mocap.synthetic import walking_figure

RATE = 120


def main(clip: Path | None = None, minutes: tuple[float, ...] = (3, 30)) -> None:
    """Print the CPU time and peak memory of each reader.

    Args:
        clip: A BVH file. By default, the bundled walk.
        minutes: The lengths of the takes.
    """
    text = clip.read_text() if clip else walking_figure(fps=RATE).to_bvh(RATE)
    print("minutes  file MB  read_clip s  peak MB  loadtxt s  peak MB  time ratio")
    with TemporaryDirectory() as folder:
        for length in minutes:
            path = Path(folder, "take.bvh")
            header_lines = write_take(path, text, round(length * 60 * RATE))
            ours, our_peak = measure(partial(read_clip, path))
            peer, peer_peak = measure(partial(np.loadtxt, path, skiprows=header_lines))
            print(
                f"{length:7g}  {path.stat().st_size / 1e6:7.0f}  {ours:11.2f}  {our_peak:7.0f}  "
                f"{peer:9.2f}  {peer_peak:7.0f}  {ours / peer:10.2f}"
            )


def write_take(path: Path, text: str, frames: int) -> int:
    """Write a take of that many frames, and return how many lines its header has."""
    hierarchy, motion = re.split(r"Frames:.*\n.*\n", text)
    rows = motion.strip().splitlines()[1:]  # the first may be a calibration pose
    header = f"{hierarchy}Frames: {frames}\nFrame Time: {1 / RATE}\n"
    with path.open("w") as file:
        file.write(header)
        file.writelines(row + "\n" for row in islice(cycle(rows + rows[-2:0:-1]), frames))
    return header.count("\n")


def measure(job: Callable[[], object]) -> tuple[float, float]:
    """Return a job's CPU seconds and peak megabytes, in a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_run, job).result()


def _run(job: Callable[[], object]) -> tuple[float, float]:
    start = time.process_time()
    job()
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


if __name__ == "__main__":
    tyro.cli(main)
