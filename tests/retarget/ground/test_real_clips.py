import csv
from functools import cache

import numpy as np
import pytest

from mocap2e1.mocap import ReadOptions, read_clip
from mocap2e1.retarget.ground import GroundError, find_stretches
from mocap2e1.terrain.classes import classify
from mocap2e1.terrain.meshes import read_terrain

TO_ROBOT = np.diag([0.72, 0.72, 0.72, 1])


@pytest.fixture(scope="module")
def read(clips):
    @cache
    def read(name):
        array = ReadOptions(fps=120, skeleton=clips / "parkour/holosoma/climb_joints.txt")
        return read_clip(clips / name, array if "holosoma" in name else ReadOptions())

    return read


def terrain_class(stretch):
    return classify(stretch.terrain.transformed(TO_ROBOT), 0.72 * stretch.human.joint("pelvis"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("climb_0", "mid"), ("climb_1", "mid"), ("climb_2", "low"), ("climb_4", "slope")],
)
def test_tops_are_within_3_cm_of_the_true_ones(clips, read, tops, name, expected):
    clip = read(f"parkour/holosoma/{name}.npy")
    mesh = read_terrain(clips / f"parkour/holosoma/{name}.obj", clip.file_to_world)
    (inferred,), (true,) = find_stretches(clip.motion), find_stretches(clip.motion, mesh)
    assert tops(inferred) == pytest.approx(tops(true), abs=0.03)
    assert terrain_class(inferred) == terrain_class(true) == expected
    assert (inferred.contacts.touching == true.contacts.touching).mean() > 0.95


def test_a_climb_has_hand_knee_and_seat_contacts(read):
    contacts = find_stretches(read("parkour/holosoma/climb_1.npy").motion)[0].contacts
    climb, descent = contacts[115:425], contacts[540:790]
    assert climb.site("l_hand").any() and climb.site("r_hand").any()
    assert (climb.site("l_knee") | climb.site("r_knee")).any()
    assert descent.site("seat").any() and not climb.site("seat").any()


def test_a_climb_that_ends_on_hands_and_knees_still_shows_the_top(read, tops):
    (stretch,) = find_stretches(read("parkour/holosoma/climb_1.npy").motion[:310])
    assert np.ptp([0, *tops(stretch)]) == pytest.approx(0.77, abs=0.05)
    assert stretch.contacts.site("r_knee").any()


def test_each_labelled_obstacle_is_found_at_its_height(shared, read):
    with (shared / "mocap/EVENTS.tsv").open() as table:
        events = [row for row in csv.DictReader(table, delimiter="\t") if row["obstacle_height_m"]]
    split = cache(lambda name: find_stretches(read(name).motion))
    for event in events:
        name, height = event["file"], float(event["obstacle_height_m"])
        middle = (float(event["start_s"]) + float(event["end_s"])) / 2 - read(name).start
        solids = [x for s in split(name) if s.start <= middle <= s.end for x in s.terrain.solids]
        errors = [abs(solid.vertices[:, 2].max() - height) for solid in solids]
        assert min(errors, default=height) < (0.08 if "noitom" in name else 0.03), event


@pytest.mark.parametrize(
    "name",
    [
        "parkour/100style/Neutral_TR1.bvh",
        "parkour/cmu/127_25.amc",
        "parkour/cmu/14_07.amc",
        "parkour/cmu/16_01.amc",
        "parkour/noitom/hurdle_02.bvh",
        "formats/bvh/brekel_kinect.bvh",
        "formats/bvh/cmu_3dsmax_131_01.bvh",
        "formats/bvh/cmu_daz_05_20.bvh",
        "formats/bvh/squats.bvh",
        "formats/c3d/nick_freeform_001.c3d",
    ],
)
def test_jumps_dances_and_noisy_captures_give_no_obstacle(read, name):
    assert not any(stretch.terrain.solids for stretch in find_stretches(read(name).motion))


@pytest.mark.parametrize("name", ["cmu/14_21.amc", "noitom/stairs_curved_up.bvh"])
def test_stairs_are_classed_as_stairs(read, name):
    assert list(map(terrain_class, find_stretches(read(f"parkour/{name}").motion))) == ["stairs"]


@pytest.mark.parametrize("name", ["box_over_04", "box_over_13", "stairs_straight"])
def test_a_drifting_suit_ends_on_the_floor(read, name):
    (stretch,) = find_stretches(read(f"parkour/noitom/{name}.bvh").motion)
    toe = stretch.human.joint("l_toe")[-1]
    assert toe[2] == pytest.approx(0.03, abs=0.03)
    assert stretch.terrain.height(toe[:2]) == 0


def test_a_roll_stays_with_the_jump_that_it_ends(read):
    stretches = find_stretches(read("parkour/sfu/0017_JumpAndRoll001.bvh").motion)
    assert any(stretch.start < 4.3 and stretch.end > 9.4 for stretch in stretches)


def test_the_broken_take_is_refused(read):
    with pytest.raises(GroundError, match=r"broken at 4\.9 s"):
        find_stretches(read("parkour/noitom/box_over_14.bvh").motion)
