"""The bone map of a file: from the user's map, from names, or else from the hierarchy's shape."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mocap2e1.human import JOINTS
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, listed, shown
from mocap2e1.mocap.skeleton import names as naming
from mocap2e1.mocap.skeleton.proportions import (
    LIMB_JOINTS,
    LIMBS,
    distance,
    find_oddity,
    is_limb,
    leg_length,
)
from mocap2e1.mocap.skeleton.topology import Tree, find_limbs
from mocap2e1.mocap.take import Points, Rig
from mocap2e1.units import Floats

_TIPS = {"toe": ("ankle", 0.09, 0.36), "hand": ("wrist", 0.07, 0.3)}
"""The joint that each tip hangs from, and its least and greatest distance as shares of a leg."""

_MOST_CANDIDATES = 32
_Choices = Mapping[str, list[int]]


def match_bones(
    body: Rig | Points,
    poses: Floats,
    given: Mapping[str, int],
    subject: str | None,
    decisions: Decisions,
) -> dict[str, int]:
    """Return the bones of `LIMB_JOINTS`, and of the toes, hands and head where there are any.

    Args:
        body: The file's skeleton.
        poses: (F, bones, 3), a sample of its frames.
        given: The user's bone map, which may be partial.
        subject: Whom to read, if the file holds several people.
        decisions: Gets the map, and how it was found.
    """
    paths, names = poses.swapaxes(0, 1), list(body.names)
    tree = Tree(body, poses) if isinstance(body, Rig) else None
    pinned = {key: bone for key, bone in given.items() if key in JOINTS}
    for key in given.keys() - pinned.keys():
        names[given[key]] = key
    choices = naming.candidates(names)
    bones = list(range(len(names)))
    if tree and "l_knee" not in pinned:
        bones = _one_person(tree, choices, subject, decisions)
    free = set(bones) - set(pinned.values())
    for joint in JOINTS:
        ranked = sorted(free.intersection(choices[joint]), key=choices[joint].index)
        ranked.sort(key=lambda bone: bone not in given.values())
        choices[joint] = [pinned[joint]] if joint in pinned else ranked[:_MOST_CANDIDATES]

    found = _limbs_by_name(names, paths, tree, choices)
    unmatched = [joint for joint in LIMB_JOINTS if joint not in found]
    if unmatched and tree:
        found = find_limbs(tree, bones) | pinned
    if any(joint not in found for joint in LIMB_JOINTS):
        raise _unknown_skeleton(body.names, choices, unmatched, None)
    if oddity := find_oddity({joint: paths[bone] for joint, bone in found.items()}):
        raise _unknown_skeleton(body.names, choices, unmatched, oddity)
    found |= _find_tips(found, names, paths, tree, choices) | pinned
    if choices["head"]:
        found["head"] = choices["head"][0]

    pairs = ", ".join(f"{j}={shown(body.names[found[j]])}" for j in JOINTS if j in found)
    if unmatched:
        decisions.assume(
            "skeleton", "found from the hierarchy's shape; --skeleton takes a bone map"
        )
    else:
        decisions.note("skeleton", "from the bone map and names" if given else "from the names")
    decisions.note("bones", pairs)
    return found


def _limb_choices(
    names: Sequence[str], paths: Floats, rig: Rig | None, choices: _Choices, joints: Sequence[str]
) -> Iterator[tuple[int, int, int]]:
    """Yield the bones that could be a limb's three joints, the likeliest first."""
    roots, middles, ends = (choices[joint] for joint in joints)
    for middle in middles:
        above = set(rig.lineage(middle)) if rig else set(roots)
        below = set(rig.descendants(middle)) if rig else set(ends)
        # In Acclaim's names the "wrist" is half a forearm, and the "hand" starts at the joint.
        ranked_ends = ends[::-1] if naming.stem_of(names[middle]) == "radius" else ends
        for root in [bone for bone in roots if bone in above][:3]:
            for end in [bone for bone in ranked_ends if bone in below][:3]:
                if is_limb(paths[root], paths[middle], paths[end]) and root != end:
                    yield root, middle, end


def _limbs_by_name(
    names: Sequence[str], paths: Floats, tree: Tree | None, choices: _Choices
) -> dict[str, int]:
    found: dict[str, int] = {}
    for joints in np.reshape(LIMB_JOINTS, (-1, 3)).tolist():
        for rig in (
            tree.rig if tree else None,
            None,
        ):  # some exporters hang every bone from the root
            if limb := next(_limb_choices(names, paths, rig, choices, joints), None):
                found |= zip(joints, limb, strict=True)
                break
    return found


def _one_person(
    tree: Tree, choices: _Choices, subject: str | None, decisions: Decisions
) -> list[int]:
    """Return the bones of the chosen person, where left legs show that there are several."""
    rig, paths = tree.rig, tree.paths
    joints = [f"l_{joint}" for joint in LIMBS["leg"]]
    few = {joint: choices[joint][:_MOST_CANDIDATES] for joint in joints}
    knees: list[int] = []
    for hip, knee, _ in _limb_choices(rig.names, paths, rig, few, joints):
        thigh = distance(paths[hip], paths[knee])
        apart = all(distance(paths[knee], paths[other]) > 0.3 * thigh for other in knees)
        if apart and not any(hip in rig.lineage(other) for other in knees):
            knees.append(knee)
    if len(knees) < 2:
        return list(range(len(rig.names)))
    lines = [rig.lineage(knee) for knee in sorted(knees)]
    roots = [
        next((bone for bone in line if sum(bone in other for other in lines) == 1), line[-1])
        for line in lines
    ]
    people = [[root, *rig.descendants(root)] for root in roots]
    people = [bones for bones in people if not set(choices["r_knee"]).isdisjoint(bones)]
    if len(people) < 2:  # one person, with a second set of bones to steer the first
        return list(range(len(rig.names)))
    return people[decisions.pick_subject([rig.names[bones[0]] for bones in people], subject)]


def _find_tips(
    limbs: Mapping[str, int],
    names: Sequence[str],
    paths: Floats,
    tree: Tree | None,
    choices: _Choices,
) -> dict[str, int]:
    """Return the toes and hands: named bones, or else those that lie where they should."""
    leg, tips = leg_length({joint: paths[bone] for joint, bone in limbs.items()}), {}
    for side in "lr":
        for tip, (joint, near, far) in _TIPS.items():
            base, bones = limbs[f"{side}_{joint}"], choices[f"{side}_{tip}"]
            if tree and (branches := tree.branches(base)):
                finger = min(branches, key=lambda bone: "thumb" in names[bone].lower())
                below = set(tree.rig.descendants(base))
                bones = [bone for bone in bones if bone in below]
                bones += tree.chain(finger) if "thumb" not in names[finger].lower() else []
            for bone in bones:
                if near < distance(paths[base], paths[bone]) / leg < far:
                    tips[f"{side}_{tip}"] = bone
                    break
    return tips


def _unknown_skeleton(
    names: Sequence[str], choices: _Choices, unmatched: Sequence[str], oddity: str | None
) -> ClipError:
    if nameless := [joint for joint in unmatched if not choices[joint]]:
        cause = f"unknown skeleton: nothing matches {listed(nameless)} among {listed(names)}"
    else:
        why = oddity or f"the bones named as {listed(unmatched)} do not form limbs"
        cause = f"unknown skeleton: as it is named, it is not a person's, since {why}"
    return ClipError(
        cause,
        "If it is a person's, give --skeleton the right list of joint names, or a bone map with "
        "lines such as 'l_knee = NAME'",
    )
