"""Times retargeting beside mink and OmniRetarget, in one run. Times are CPU time on one core."""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # before NumPy loads

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import tyro
from peers import Result, run_mink, run_omniretarget
from report import figure, print_table, title
from takes import climb

from mocap2e1.library import Library
from mocap2e1.mocap import read_clip
from mocap2e1.retarget import retarget
from mocap2e1.retarget.ground import Stretch, find_stretches
from mocap2e1.robot import e1
from mocap2e1.units import FPS

_MEASURES = ("penetration", "self_penetration", "skating", "support", "contact_kept", "limb_error")

# A process inherits its parent's peak memory, so the command is started from a small one.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def main(
    clips: Path,
    /,
    omniretarget: Path | None = None,
    climbs: tuple[str, ...] = ("1", "2"),
    seconds: float = 8.0,
    long: bool = False,
) -> None:
    """Print the tables of docs/retargeting.md.

    Args:
        clips: The folder that holds `holosoma/` and `lafan1/`.
        omniretarget: The Python of an environment with `holosoma-retargeting`.
        climbs: Which of the holosoma climbs to run.
        seconds: How much of each, from its start.
        long: Also convert a 30-minute take, made by repeating the 3-minute one.
    """
    stretches = {name: climb(clips / f"holosoma/climb_{name}.npy", seconds) for name in climbs}
    _run_ours(stretches[climbs[0]])  # so that no system is timed while it loads
    results: dict[str, list[Result]] = {}
    for name, stretch in stretches.items():
        results.setdefault("mocap2e1, E1", []).append(_run_ours(stretch))
        results.setdefault("mink as in GMR, E1", []).append(run_mink(e1(), stretch))
        hasty = run_mink(e1(), stretch, converge=False)
        results.setdefault("mink, one step a pass, E1", []).append(hasty)
        if omniretarget:
            results.setdefault("OmniRetarget, G1", []).append(
                run_omniretarget(omniretarget, name, stretch)
            )
    rates = {system: _rate(runs) for system, runs in results.items()}
    ours = rates["mocap2e1, E1"]
    print_table(
        ["system", "frames/s", "ours, against it", *map(title, _MEASURES)],
        (
            [system, f"{rate:.1f}", f"{ours / rate:.1f}x", *_scores(results[system])]
            for system, rate in rates.items()
        ),
    )
    take = clips / "lafan1/obstacles1_subject2.bvh"
    print_table(
        ["`convert --no-refine`", "frames", "time", "frames/s", "memory"],
        _commands(clips, take, long),
    )
    sample = [run_mink(e1(), stretch) for stretch in find_stretches(read_clip(take).motion)[::5]]
    print(f"mink as in GMR, on every fifth stretch of the 3 minutes: {_rate(sample):.0f} frames/s")


def _rate(runs: list[Result]) -> float:
    return sum(run.frames for run in runs) / sum(run.seconds for run in runs)


def _run_ours(stretch: Stretch) -> Result:
    began = time.process_time()
    fitted = retarget(stretch.human, stretch.contacts, stretch.terrain, e1())
    return Result(len(fitted.motion), time.process_time() - began, fitted.measures)


def _scores(runs: list[Result]) -> list[str]:
    """Return the deepest of each penetration over the climbs, and the mean of the rest."""
    values = {key: [run.measures[key] for run in runs] for key in runs[0].measures}
    pooled = {k: max(v) if "penetration" in k else sum(v) / len(v) for k, v in values.items()}
    return [figure(pooled, key) for key in _MEASURES]


def _commands(clips: Path, take: Path, long: bool) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        jobs = [
            ("4 s walk, first run after installing", clips / "cmu/16_15.amc"),
            ("10 s of stairs, first run after installing", clips / "cmu/14_21.amc"),
            ("10 s of stairs", clips / "cmu/14_21.amc"),
            ("3 minutes of obstacles", take),
        ]
        if long:
            jobs.append(
                ("30 minutes of obstacles", _there_and_back(take, 5, Path(folder, "long.bvh")))
            )
        for number, (name, clip) in enumerate(jobs):
            library = Path(folder, f"library{number}")
            spent, megabytes = _convert(clip, library, cache=Path(folder, "compiled"))
            spans = [(s.source.start, s.source.end) for s in Library(library).summaries()]
            frames = round(FPS * (max(spans)[1] - min(spans)[0]))  # overlaps count once
            yield [
                name,
                str(frames),
                f"{spent:.1f} s",
                f"{frames / spent:.0f}",
                f"{megabytes:.0f} MB",
            ]


def _convert(clip: Path, library: Path, cache: Path) -> tuple[float, float]:
    """Return the seconds and megabytes that the command takes, with numba's cache in a folder."""
    command = [sys.executable, "-m", "mocap2e1", "convert", clip, "-o", library, "--no-refine"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    used = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command], env=environment)
    seconds, kilobytes = map(float, used.split())
    return seconds, kilobytes / 1024


def _there_and_back(bvh: Path, times: int, output: Path) -> Path:
    """Write a take that plays forwards and then backwards, several times over."""
    header, motion = bvh.read_text().split("Frames:")
    _, frame_time, *frames = motion.strip().splitlines()
    frames = (frames + frames[::-1]) * times
    output.write_text("\n".join([f"{header}Frames: {len(frames)}", frame_time, *frames, ""]))
    return output


if __name__ == "__main__":
    tyro.cli(main)
