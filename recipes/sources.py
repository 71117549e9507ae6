"""The stretches of mocap that shipped data is made from. Their licences all allow it."""

from pathlib import Path
from typing import NamedTuple

from mocap2e1.cli.pipeline import ConvertOptions
from mocap2e1.mocap import ReadOptions


class Collection(NamedTuple):
    fps: float
    credit: str


_COLLECTIONS = {
    "cmu": Collection(
        120,
        "The data used in this project was obtained from mocap.cs.cmu.edu. "
        "The database was created with funding from NSF EIA-0196217.",
    ),
    "100style": Collection(
        60, "The 100STYLE Dataset - Ian Mason (CC BY 4.0), retargeted and simulated."
    ),
    "holosoma": Collection(
        120,
        "Copyright Amazon.com, Inc. or its affiliates. All Rights Reserved. "
        "(Apache-2.0), retargeted and simulated.",
    ),
}


class Stretch(NamedTuple):
    clip: str
    start: float  # s
    end: float
    pace: float = 1.0  # how much faster it is played
    height: float | None = None  # of the obstacle that it is re-fitted to
    mesh: bool = False  # take the collection's own terrain

    def options(self, name: str, clips: Path) -> ConvertOptions:
        path = clips / self.clip
        fps, credit = _COLLECTIONS[path.parent.name]
        skeleton = path.with_name("climb_joints.txt") if path.suffix == ".npy" else None
        return ConvertOptions(
            name=name,
            start=self.start / self.pace,
            end=self.end / self.pace,
            terrain=path.with_suffix(".obj") if self.mesh else None,
            obstacle_height=self.height,
            refine=False,
            credit=credit,
            reading=ReadOptions(fps=fps * self.pace, skeleton=skeleton),
        )


# A body two thirds the size walks alike at 1.2 times the pace.
FLAT = {
    "stand": Stretch("100style/Neutral_ID.bvh", 9, 12),
    "start": Stretch("cmu/69_walk.amc", 0, 3.2, pace=1.2),
    "stop": Stretch("cmu/16_33.amc", 0.05, 2.35, pace=1.2),
    "forward-slow": Stretch("100style/Neutral_FW.bvh", 8.3, 11.6),
    "forward": Stretch("cmu/16_15.amc", 0.1, 3.8),
    "forward-brisk": Stretch("cmu/16_15.amc", 0.1, 3.8, pace=1.3),
    "forward-fast": Stretch("cmu/16_15.amc", 0.1, 3.8, pace=1.62),
    "backward": Stretch("100style/Neutral_TR1.bvh", 12, 14.2),
    "backward-brisk": Stretch("cmu/09_12.amc", 12.3, 14.3, pace=1.1),
    "turn-arc": Stretch("cmu/09_12.amc", 2.4, 5.8, pace=1.2),
    "turn-corner": Stretch("cmu/16_17.amc", 0.8, 4.2, pace=1.2),
}
"""The starter library's clips."""

PRACTICE = {
    "wander": Stretch("cmu/09_12.amc", 5.5, 12.3),
    "wander-brisk": Stretch("cmu/09_12.amc", 5.5, 15.9, pace=1.4),
    "walk-and-turn": Stretch("100style/Neutral_FW.bvh", 11, 16),
    "run": Stretch("100style/Neutral_TR1.bvh", 7.5, 19.9),
    "reach": Stretch("cmu/14_07.amc", 2, 8),
    "hop": Stretch("cmu/16_01.amc", 0.1, 2.6),
    "hop-quick": Stretch("cmu/16_01.amc", 0.1, 2.6, pace=1.25),
    "running-jump": Stretch("cmu/127_25.amc", 0.05, 1.9),
    "blocks": Stretch("cmu/03_03.amc", 2, 12),
    "blocks-brisk": Stretch("cmu/03_03.amc", 14, 26, pace=1.4),
    "stairs": Stretch("cmu/14_22.amc", 0.5, 9.5),
    "stairs-brisk": Stretch("cmu/14_21.amc", 0.5, 9.5, pace=1.5),
    "step-up": Stretch("holosoma/climb_0.npy", 1, 4, mesh=True),
    "step-up-quick": Stretch("holosoma/climb_2.npy", 1, 4, pace=1.6, mesh=True),
    "climb-with-hands": Stretch("holosoma/climb_2.npy", 4, 9, mesh=True),
    "climb-with-knees": Stretch("holosoma/climb_0.npy", 4.5, 12.5, pace=1.3, mesh=True),
    "climb-high": Stretch("holosoma/climb_1.npy", 1.5, 10, mesh=True),
    "climb-quick": Stretch("holosoma/climb_1.npy", 1.5, 9, pace=1.8, height=0.6, mesh=True),
    "step-up-high": Stretch("holosoma/climb_2.npy", 1, 4, pace=1.3, height=0.42, mesh=True),
    "hop-down": Stretch("holosoma/climb_2.npy", 16.3, 19.8, height=0.5, mesh=True),
    "blocks-high": Stretch("cmu/03_03.amc", 26, 37, pace=1.6, height=0.3),
    "climb-down": Stretch("holosoma/climb_2.npy", 10, 19.5, pace=1.2, mesh=True),
    "slide-down": Stretch("holosoma/climb_0.npy", 12.5, 22.3, pace=1.3, mesh=True),
}
"""What else the general tracker learns from."""
