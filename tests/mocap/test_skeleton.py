import json
from dataclasses import replace

import numpy as np
import pytest

from mocap2e1.human import JOINTS

from .builders import LIMBS, actor, bvh_text, error, read, refusal, saved, truth

RIGS = {
    "Xsens": "{Side}Hip {Side}Knee {Side}Ankle {Side}Toe {Side}Shoulder {Side}Elbow {Side}Wrist",
    "Unreal": "thigh_{s} calf_{s} foot_{s} ball_{s} upperarm_{s} lowerarm_{s} hand_{s}",
    "Biped": "Bip01~{S}~Thigh Bip01~{S}~Calf Bip01~{S}~Foot Bip01~{S}~Toe0 Bip01~{S}~UpperArm "
    "Bip01~{S}~Forearm Bip01~{S}~Hand",
    "Rigify": "DEF-thigh.{S} DEF-shin.{S} DEF-foot.{S} DEF-toe.{S} DEF-upper_arm.{S} "
    "DEF-forearm.{S} DEF-hand.{S}",
    "Daz": "{s}ThighBend {s}Shin {s}Foot {s}Toe {s}ShldrBend {s}ForearmBend {s}Hand",
    "SMPL": "{S}_Hip {S}_Knee {S}_Ankle {S}_Foot {S}_Shoulder {S}_Elbow {S}_Wrist",
    "Kinect": "Hip{Side} Knee{Side} Ankle{Side} Foot{Side} Shoulder{Side} Elbow{Side} Wrist{Side}",
    "leg and shin": "{Side}Leg {Side}Shin {Side}Foot {Side}Toes {Side}Arm {Side}ForeArm {Side}Hand",
}


def bvh(tmp_path, *people):
    return saved(tmp_path / "a.bvh", bvh_text(*(person.in_axes() for person in people)))


def foreign(person):
    return person.named(f"骨{bone}" for bone in range(len(person.names)))


def with_extra_bones(person):
    for side in ("Left", "Right"):
        for name, new, share in [
            ("Arm", "Shoulder", 0.2),
            ("UpLeg", "HipJoint", 0),
            ("Leg", "UpLegRoll", 0.5),
            ("ForeArm", "ArmRoll", 0.5),
            ("Hand", "ForeArmRoll", 0.6),
        ]:
            person = person.with_bone_above(side + name, side + new, share)
    return person


@pytest.mark.parametrize("rig", RIGS)
def test_common_skeletons_are_known_by_name(tmp_path, rig):
    names = actor().names[:4]
    for side in ("Left", "Right"):
        limbs = RIGS[rig].format(Side=side, S=side[0], s=side[0].lower()).split()
        names += [*(name.replace("~", " ") for name in limbs), f"tip{len(names)}"]
    clip = read(bvh(tmp_path, actor().named(names)))
    assert error(clip) < 1e-4 and clip.decisions["skeleton"] == "from the names"


@pytest.mark.parametrize("named", [lambda person: person, foreign])
@pytest.mark.parametrize("built", [lambda person: person, with_extra_bones])
def test_the_result_depends_on_neither_rest_pose_nor_names_nor_helper_bones(tmp_path, named, built):
    assert error(read(bvh(tmp_path, named(built(actor()).in_another_rest_pose())))) < 1e-4


def test_a_map_from_the_hierarchys_shape_is_said_and_can_be_given_back(tmp_path):
    path = bvh(tmp_path, foreign(actor()))
    guessed = read(path).decisions
    assert guessed["skeleton"].startswith("assumed") and "l_knee=骨5" in guessed["bones"]
    clip = read(path, skeleton=saved(tmp_path / "map.txt", guessed["bones"]))
    assert error(clip) < 1e-4 and "assumed" not in clip.decisions["skeleton"]


@pytest.mark.parametrize(
    "typed",
    [
        json.dumps,
        lambda pairs: json.dumps({name: joint for joint, name in pairs.items()}),
        lambda pairs: "\n".join(f"{joint} = {name}" for joint, name in pairs.items()),
        lambda pairs: "\r\n".join(f"{joint.upper()}: {name}" for joint, name in pairs.items()),
        lambda pairs: "bone;joint\n" + "\n".join(f"{n};{joint}" for joint, n in pairs.items()),
        lambda pairs: "\n".join(f'"{joint}"\t"{name}"' for joint, name in pairs.items()),
    ],
)
def test_a_bone_map_overrides_misleading_names(tmp_path, typed):
    names = actor().names
    swapped = [*names[:4], *names[12:], *names[4:12]]
    bone_map = saved(tmp_path / "map.txt", typed(dict(zip(JOINTS[4:], swapped[4:], strict=True))))
    assert error(read(bvh(tmp_path, actor().named(swapped)), skeleton=bone_map)) < 1e-4


def test_a_bone_map_that_names_no_bone_is_refused(tmp_path):
    bone_map = saved(tmp_path / "map.txt", "l_knee = LeftKnie\n")
    assert "'LeftKnie'" in refusal(bvh(tmp_path, actor()), skeleton=bone_map)


def test_a_skeleton_without_arms_lists_what_is_unmatched_and_what_it_has(tmp_path):
    arms = [name for name in actor().names if "Arm" in name or "Hand" in name]
    message = refusal(bvh(tmp_path, actor().without(*arms)))
    assert "unknown skeleton: nothing matches l_shoulder, l_elbow, l_wrist" in message
    assert "LeftUpLeg" in message and "--skeleton" in message


@pytest.mark.parametrize("named", [lambda person: person, foreign])
def test_a_four_legged_animal_is_not_taken_for_a_person(tmp_path, named):
    offsets = actor().offsets.copy()
    offsets[1:3] *= 2.5
    assert "unknown skeleton" in refusal(bvh(tmp_path, named(replace(actor(), offsets=offsets))))


def test_missing_toes_and_hands_turn_with_the_ankles_and_wrists(tmp_path):
    tips = [name for name in actor().names if "Toe" in name or "Middle" in name]
    clip = read(bvh(tmp_path, actor().without(*tips).in_another_rest_pose()))
    assert error(clip) < 0.04
    assert clip.decisions["toes"].startswith("assumed")


def test_one_of_two_people_must_be_picked(tmp_path):
    ann = actor().named(f"Ann_{name}" for name in actor().names)
    bob = replace(actor().named(f"Bob_{name}" for name in actor().names), root=ann.root + 1)
    path = bvh(tmp_path, bob, ann)
    assert "2 people: Bob_Hips, Ann_Hips" in refusal(path)
    assert error(read(path, subject="Ann")) < 1e-4
    assert error(read(path, subject="#1"), truth() + 1) < 1e-4


def test_the_trunk_is_placed_by_the_hips_and_shoulders(tmp_path):
    motion = read(bvh(tmp_path, actor())).motion
    assert motion.joint("neck") == pytest.approx(
        (motion.joint("l_shoulder") + motion.joint("r_shoulder")) / 2
    )
    others = np.delete(np.arange(len(JOINTS)), LIMBS)
    assert np.abs(motion.positions[:, others] - truth()[:, others]).max() < 0.05
