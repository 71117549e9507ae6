from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap2e1.library import Damaged, storage
from mocap2e1.library.coverage import coverage, gaps, near_duplicates, thin_margins
from mocap2e1.motion import Motion


@pytest.fixture
def summary(make_entry):
    def make(name, refined=True, **fields):
        return replace(storage.pack(make_entry(name, **fields))[0], refined=refined)

    return make


def test_coverage_counts_only_what_training_uses(summary):
    rows = coverage(
        [
            summary("a", height=0.2),
            summary("b", height=0.4),
            summary("unrefined", height=0.3, refined=False),
            summary("rejected", height=0.6, verdict="reject"),
            summary("moved", height=0.3, class_override="stairs"),
            Damaged("damaged", "cut short"),
        ]
    )
    assert [(r.terrain_class, r.entries, r.seconds, r.heights, r.unused) for r in rows] == [
        ("flat", 0, 0, (), 0),
        ("low", 2, 4.0, (0.2, 0.4), 1),
        ("mid", 0, 0, (), 1),
        ("high", 0, 0, (), 0),
        ("stairs", 1, 2.0, (0.3,), 0),
    ]


def test_gaps_name_missing_classes_and_heights(summary):
    summaries = [summary("a"), summary("b", height=0.15), summary("c", height=0.9, refined=False)]
    assert gaps(summaries) == [
        "no Low reference for 0.25-0.50 m",
        "no Mid reference",
        "no High reference (1 unrefined or rejected)",
    ]
    heights = (0, 0.15, 0.3, 0.45, 0.55, 0.7, 0.85, 1.0)
    assert gaps(summary(str(height), height=height) for height in heights) == []


def test_a_motion_moved_turned_and_shortened_is_a_near_duplicate(summary, make_entry):
    qpos, turn = make_entry().retargeted.qpos[10:].copy(), Rotation.from_euler("z", 2.5)
    qpos[:, :3] = turn.apply(qpos[:, :3]) + np.array([5, -3, 0])
    qpos[:, 3:7] = turn.as_quat(scalar_first=True)
    summaries = [summary("copy", retargeted=Motion(qpos)), summary("original")]
    assert near_duplicates(summaries) == {"copy": "original"}


def test_another_speed_direction_or_height_is_none(summary):
    speeds = [summary(f"{speed} m/s", speed=speed) for speed in (0.7, 1.0, -1.0)]
    heights = [summary(f"{height} m", height=height) for height in (0.2, 0.25)]
    assert near_duplicates(speeds + heights) == near_duplicates([]) == {}


def test_the_refined_twin_is_the_original_and_a_rejected_one_is_ignored(summary):
    twins = [summary("a", refined=False), summary("b"), summary("c", verdict="reject")]
    assert near_duplicates(twins) == {"a": "b"}


def test_thin_margins_name_the_measure(summary):
    ample = {"torque_margin": 0.3, "speed_margin": 0.2, "robust": 0.95}
    summaries = [
        summary("ample", measures=ample),
        summary("fragile", measures=ample | {"robust": 0.6, "speed_margin": 0.01}),
        summary("rejected", measures={"robust": 0.1}, verdict="reject"),
    ]
    assert thin_margins(summaries) == {"fragile": {"robust": 0.6, "speed_margin": 0.01}}
