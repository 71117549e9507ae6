"""The paths of `JOINTS` over a whole take, with those that the file lacks filled in."""

from collections.abc import Mapping

import numpy as np

from mocap2e1.human import JOINTS
from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import dot, length, normalized, turned
from mocap2e1.mocap.skeleton.matching import match_bones
from mocap2e1.mocap.skeleton.proportions import HEAD_ABOVE, handedness, leg_length
from mocap2e1.mocap.skeleton.user_files import read_bone_map
from mocap2e1.mocap.take import Frames, Points, Rig, spread
from mocap2e1.units import Floats

_BLOCK = 2048  # frames that are posed at once
_SAMPLE = 60  # frames from which a skeleton is recognised
# Sizes, as shares of a leg's length.
_TOE_AHEAD, _TOE_BELOW = 0.165, 0.06
_HAND = (0.095, 0.125)

_Paths = dict[str, Floats]


def joint_paths(body: Rig | Points, options: ReadOptions, decisions: Decisions) -> Floats:
    """Return the (T, len(JOINTS), 3) positions of a file's person, in its own units and axes."""
    limits.check_bones(len(body.names))
    sample = spread(body.frame_count, _SAMPLE)
    if isinstance(body, Rig):
        poses = body.pose(range(len(body.names)), sample)[0]
    else:
        poses = body.positions[sample].astype(float)
    given = read_bone_map(options.skeleton, body.names)
    bones = match_bones(body, poses, given, options.subject, decisions)
    decisions.note("rest pose", "of no effect, since only the joints' positions are kept")
    if "l_toe" not in bones or "r_toe" not in bones:
        decisions.assume("toes", "the file has none, so they are set square to the shins")
    return complete(body, bones)


def complete(body: Rig | Points, bones: Mapping[str, int]) -> Floats:
    """Return the paths of all `JOINTS`, given the bones of `LIMB_JOINTS` and of any others."""
    at, turns = _pose(body, bones, spread(body.frame_count, _SAMPLE))
    leg, sign = leg_length(at), 1.0 if handedness(at) >= 0 else -1.0
    tips = {
        tip: _in_bone(guess, turns, base)
        for tip, (base, guess) in _guess_tips(at, sign).items()
        if turns and tip not in bones
    }
    positions = np.empty((body.frame_count, len(JOINTS), 3))
    for start in range(0, body.frame_count, _BLOCK):
        frames = slice(start, start + _BLOCK)
        at, turns = _pose(body, bones, frames)
        for tip, (base, guess) in _guess_tips(at, sign).items():
            if tip in tips:
                guess = normalized(turned(turns[base], tips[tip])) * length(guess)[:, None]
            at.setdefault(tip, at[base] + leg * guess)
        positions[frames] = _arrange(at, leg)
        limits.check_numbers(positions[frames], "the motion", start)
    return positions


def _pose(body: Rig | Points, bones: Mapping[str, int], frames: Frames) -> tuple[_Paths, _Paths]:
    """Return positions and, for a rig, rotations, by joint."""
    if isinstance(body, Points):
        block = body.positions[frames]
        return {joint: block[:, bone].astype(float) for joint, bone in bones.items()}, {}
    positions, rotations = (each.swapaxes(0, 1) for each in body.pose([*bones.values()], frames))
    return dict(zip(bones, positions, strict=True)), dict(zip(bones, rotations, strict=True))


def _guess_tips(at: _Paths, sign: float) -> dict[str, tuple[str, Floats]]:
    """Return the base of each toe and hand, and its offset in legs if that joint is not bent."""
    left, guesses = at["l_hip"] - at["r_hip"], {}
    for side in "lr":
        shin = normalized(at[f"{side}_knee"] - at[f"{side}_ankle"])
        ahead = sign * normalized(np.cross(left, shin))
        forearm = normalized(at[f"{side}_wrist"] - at[f"{side}_elbow"])
        guesses[f"{side}_toe"] = f"{side}_ankle", _TOE_AHEAD * ahead - _TOE_BELOW * shin
        guesses[f"{side}_hand"] = f"{side}_wrist", np.mean(_HAND) * forearm
    return guesses


def _in_bone(guess: Floats, turns: _Paths, base: str) -> Floats:
    """Return the direction, fixed in a bone's own axes, that is nearest to a guess."""
    usual = normalized(turned(turns[base].mT, guess).mean(axis=0))
    if not base.endswith("wrist"):
        return usual
    # Most rigs run the hand along the same axis as the forearm.
    forearm = normalized(turned(turns[base[:2] + "elbow"].mT, guess).mean(axis=0))
    return forearm if dot(forearm, usual) > np.cos(np.radians(40)) else usual


def _arrange(at: _Paths, leg: float) -> Floats:
    """Stack the joints. Rigs place the trunk's and hands' bones freely, so those are derived."""
    at["pelvis"] = (at["l_hip"] + at["r_hip"]) / 2
    at["neck"] = (at["l_shoulder"] + at["r_shoulder"]) / 2
    at["spine"] = (at["pelvis"] + at["neck"]) / 2
    at.setdefault("head", at["neck"] + HEAD_ABOVE * leg * normalized(at["neck"] - at["pelvis"]))
    for side in "lr":
        wrist = at[f"{side}_wrist"]
        hand = at[f"{side}_hand"] - wrist
        size = np.clip(length(hand), _HAND[0] * leg, _HAND[1] * leg)
        at[f"{side}_hand"] = wrist + size[:, None] * normalized(hand)
    return np.stack([at[joint] for joint in JOINTS], axis=1)
