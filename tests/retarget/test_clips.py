"""Real clips, one of each kind that is hard in its own way."""

import numpy as np
import pytest

from mocap2e1.mocap import read_clip
from mocap2e1.retarget import retarget
from mocap2e1.retarget.ground import find_stretches
from mocap2e1.robot import e1


@pytest.mark.parametrize(
    ("clip", "start", "end"),
    [
        ("cmu/127_25.amc", 0, 1.8),  # a running jump
        ("cmu/14_22.amc", 1, 8.5),  # stairs, and a turn on the top one
        ("lafan1/obstacles1_subject1.bvh", 42, 47),  # a plain walk
        ("lafan1/obstacles1_subject2.bvh", 84, 89),  # a fast climb and a jump down
        ("noitom/box_over_01.bvh", 0.5, 7),  # a mantle that needs more hip than the E1 has
        ("sfu/0017_MonkeyVault001.bvh", 2.5, 4.5),  # feet that skim a top
        ("sfu/0017_JumpAndRoll001.bvh", 4.3, 9.4),
    ],
)
def test_meets_every_target(clips, assert_clean, clip, start, end):
    (stretch,) = find_stretches(read_clip(clips / "parkour" / clip).motion, None, start, end)
    fitted = retarget(stretch.human, stretch.contacts, stretch.terrain, e1())
    assert_clean(fitted, limb_degrees=16)
    assert fitted.measures["jitter"] < fitted.measures["source_jitter"] + 0.0005


@pytest.mark.parametrize("number", [0, 1, 4])
def test_a_climb_meets_every_target_on_its_true_terrain(holosoma, assert_clean, number):
    fitted = retarget(*holosoma(number), e1())
    assert_clean(fitted, limb_degrees=12)
    assert fitted.measures["off_balance"] < 0.1
    assert fitted.measures["jitter"] < fitted.measures["source_jitter"] + 0.0001


def test_a_climb_does_not_depend_on_its_start_frame(holosoma):
    whole, later = (retarget(*holosoma(1, start, 10), e1()).motion.qpos for start in (1.5, 1.52))
    assert np.abs(whole[1:, 7:] - later[:, 7:]).max() < 0.05
