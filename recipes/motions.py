"""File every unrefined motion that the shipped data is made from."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mocap2e1.cli.pipeline import convert
from mocap2e1.errors import UserError
from mocap2e1.library import Entry, Library, Source
from mocap2e1.refine import Demonstration
from mocap2e1.robot import Robot, e1
from mocap2e1.splice import splice
from mocap2e1.terrain.classes import classify
from recipes import moves
from recipes.sources import FLAT, PRACTICE

_Move = Callable[[Robot], Demonstration]

_STEPS: dict[str, _Move] = {
    "sidestep": partial(moves.sidestep, stride=0.22, count=4),
    "turn-on-the-spot": partial(moves.turn, angle=0.6, count=4),
}
_CROSSINGS: dict[str, _Move] = {
    **{
        f"{name}-{height:.2f}": partial(move, height=height, depth=0.5)
        for name, move, heights in (
            ("low", moves.box_jump, (0.35, 0.40, 0.45)),
            ("mid", moves.mantle, (0.55, 0.60, 0.65)),
            ("high", moves.mantle, (0.95, 1.00, 1.05)),
        )
        for height in heights
    },
    "high-platform": partial(moves.mantle, height=1.0, depth=1.0),
}
STARTER = (*FLAT, *_STEPS, *_CROSSINGS)


def file_motions(clips: Path, library: Library) -> None:
    """Add those that the library lacks."""
    robot, filed = e1(), library.names()
    for name, stretch in (FLAT | PRACTICE).items():
        if name not in filed:
            (outcome,) = convert(clips / stretch.clip, library.path, stretch.options(name, clips))
            if not outcome.ok:
                raise UserError(outcome.message)
    for name, move in (_STEPS | _CROSSINGS).items():
        if name not in filed:
            entry = _authored(name, robot, move(robot))
            if name in _CROSSINGS:
                entry = splice([library.load("stop"), entry, library.load("start")], name)
            library.add(entry)


def _authored(name: str, robot: Robot, demonstration: Demonstration) -> Entry:
    terrain, motion = demonstration
    digest = hashlib.sha256(motion.qpos.tobytes()).hexdigest()
    return Entry(
        name=name,
        source=Source("recipes/moves.py", digest, 0.0, motion.duration),
        settings={},
        robot=robot,
        terrain=terrain,
        derived_class=classify(terrain, motion.qpos[:, :3]),
        retargeted=motion,
    )
