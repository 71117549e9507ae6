"""What bones are called in the rigs that people use."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

# A bone lies at its upper end. Where a rig has several of one row, the first is the joint:
# beside "LeftArm", "LeftShoulder" is a collar bone.
_STEMS = {
    "hip": "thigh upleg upperleg legupper femur hip leg",
    "knee": "knee shin calf shank tibia lowerleg leglower lowleg loleg leg",
    "ankle": "ankle foot talus",
    "toe": "toebase toe toes ball forefoot footindex bigtoe foot",
    "shoulder": "upperarm armupper uparm humerus shldr arm shoulder",
    "elbow": "elbow forearm lowerarm armlower lowarm loarm radius ulna",
    "wrist": "wrist hand",
    "hand": "middle mid middlefinger middleproximal hand fingers index",
    "head": "head skull nose",
}
_LONGEST_FIRST = sorted({stem for row in _STEMS.values() for stem in row.split()}, key=len)[::-1]
_PADDING = re.compile(r"(joint|jnt|bone|bend|bind|def|jt)*$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIDES = {"l": "l", "left": "l", "lf": "l", "lt": "l", "r": "r", "right": "r", "rt": "r"}
_LONGEST_NAME = 120


def readings(name: str) -> list[tuple[str, str]]:
    """Return the ways to read a name as a side ("l", "r" or "") and the rest, in lower case."""
    words = [word.lower() for word in _WORD.findall(name.rpartition(":")[2][-_LONGEST_NAME:])]
    for index, word in enumerate(words):
        if word in _SIDES:
            return [(_SIDES[word], "".join(words[:index] + words[index + 1 :]))]
    joined = "".join(words)
    if side := re.search("left|right", joined):
        return [(side[0][0], joined.replace(side[0], "", 1))]
    return [("", joined), *([(joined[0], joined[1:])] if joined.startswith(("l", "r")) else [])]


def without_prefix(names: Sequence[str]) -> list[str]:
    """Return names without the "Actor1_" that all of them start with."""
    shared = os.path.commonprefix(list(names))  # noqa: RUF071 (names, not paths)
    cut = max(shared.rfind(separator) for separator in "_-. ") + 1
    return [name[cut:] for name in names]


def stem_of(name: str) -> str:
    """Return the part of the body that a name ends with, or ""."""
    return next((stem for _, stem, _ in _parses(name)), "")


def candidates(names: Sequence[str]) -> dict[str, list[int]]:
    """Return, for each joint, the bones whose names may mean it, likeliest first."""
    ranked = defaultdict(list)
    for bone, name in enumerate(without_prefix(names)):
        for side, stem, padding in _parses(name):
            for joint, row in _STEMS.items():
                if stem in row.split() and bool(side) != (joint == "head"):
                    key = f"{side}_{joint}" if side else joint
                    ranked[key].append((padding, row.split().index(stem), len(name), bone))
    return defaultdict(list, {key: [b for *_, b in sorted(ranks)] for key, ranks in ranked.items()})


def _parses(name: str) -> list[tuple[str, str, int]]:
    """Return each side and stem in a name, and how many other letters it has."""
    parses = []
    for side, rest in readings(name):
        letters = re.sub(r"\d", "", rest)
        if stem := next(filter(_PADDING.sub("", letters).endswith, _LONGEST_FIRST), None):
            parses.append((side, stem, len(letters) - len(stem)))
    return parses
