"""From labelled markers to the centres of the joints under them."""

from collections.abc import Mapping, Sequence

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, listed, shown
from mocap2e1.mocap.markers.gaps import LONGEST_BLIND_GAP, drop_strays, fill_gaps, seen
from mocap2e1.mocap.markers.labels import find_landmarks, segments_of
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import dot, length, normalized
from mocap2e1.mocap.skeleton.names import candidates
from mocap2e1.mocap.skeleton.paths import complete, joint_paths
from mocap2e1.mocap.skeleton.proportions import LIMB_JOINTS, distance, find_oddity
from mocap2e1.mocap.skeleton.user_files import read_bone_map
from mocap2e1.mocap.take import Markers, Points
from mocap2e1.units import Bools, Floats

# The landmarks whose mean gives a place, on each side. The first set that is complete is used.
_RECIPES = {
    "hip": ["hip_centre", "waist_front waist_back", "waist_front sacrum"],
    "knee": ["knee_out knee_in", "knee_out"],
    "ankle": ["ankle_out ankle_in", "ankle_out"],
    "heel": ["heel"],
    "toe": ["ball_in ball_out", "toe", "ball_in", "ball_out"],
    "shoulder": ["shoulder_front shoulder_back", "shoulder_top"],
    "elbow": ["elbow_out elbow_in", "elbow_out"],
    "wrist": ["wrist_in wrist_out", "wrist", "wrist_out", "wrist_in"],
    "hand": ["hand_in hand_out", "hand", "hand_out"],
    "head": ["head_front head_back", "head_side", "head_front"],
}
_PELVIS = {"l_waist_front", "l_hip_centre"}
_HALF_WIDTHS = {"knee": 0.145, "ankle": 0.11}  # with the marker's own size, as shares of a shin
_SHOULDER_DROP = 0.15  # below the acromion, as a share of the shoulders' width
_MAP_REMEDY = "Give --skeleton a map with lines such as 'LKNE = NAME', in Plug-in Gait's labels"


def joint_centres(
    markers: Markers, fps: float, options: ReadOptions, decisions: Decisions
) -> tuple[Floats, int]:
    """Return (T, len(JOINTS), 3) positions while the person is in view, and the first frame."""
    names, positions = _one_person(markers, options.subject, decisions)
    positions[~(np.abs(positions) < limits.MAGNITUDE).all(axis=2) | ~positions.any(axis=2)] = np.nan
    present = np.flatnonzero(seen(positions).any(axis=0)).tolist()
    if not present:
        raise ClipError("none of its markers is ever seen: all values are NaN, blank or zero")
    labels = list(names)
    for label, marker in read_bone_map(options.skeleton, names).items():
        labels[marker] = label
    landmarks = {k: present[m] for k, m in find_landmarks([labels[m] for m in present]).items()}
    joints = candidates(labels)
    # A pose estimator writes joints, not markers.
    are_joints = all(joints[joint] for joint in LIMB_JOINTS) and not _PELVIS & landmarks.keys()
    used = [m for bones in joints.values() for m in bones] if are_joints else [*landmarks.values()]
    if options.repair:
        drop_strays(positions, segments_of(landmarks))
    unseen = ~seen(positions)
    fill_gaps(positions, used, fps)
    if are_joints:
        needed = [joints[joint][0] for joint in LIMB_JOINTS]
        frames = _in_view(positions, {m: names[m] for m in needed}, unseen, fps, decisions)
        whole = np.flatnonzero(seen(positions[frames]).all(axis=0))
        points = Points([names[m] for m in whole], positions[frames][:, whole])
        return joint_paths(points, options, decisions), frames.start

    recipes = _choose_recipes(landmarks, seen(positions).mean(axis=0), names)
    needed = [landmarks[k] for place in LIMB_JOINTS for k in recipes[place]]
    frames = _in_view(positions, {m: names[m] for m in needed}, unseen, fps, decisions)
    paths = {key: positions[frames, marker] for key, marker in landmarks.items()}
    recipes = {
        place: keys for place, keys in recipes.items() if all(seen(paths[k]).all() for k in keys)
    }
    at = _centres(paths, recipes)
    if oddity := find_oddity(at):
        raise ClipError(
            f"as they are labelled, its markers are not a person's: {oddity}", _MAP_REMEDY
        )
    sources = {p: "+".join(shown(names[landmarks[k]]) for k in keys) for p, keys in recipes.items()}
    decisions.note("skeleton", "joint centres estimated from the markers' labels")
    decisions.note("bones", ", ".join(f"{place}={text}" for place, text in sources.items()))
    points = Points(list(at), np.stack(list(at.values()), axis=1))
    return complete(points, {joint: index for index, joint in enumerate(at)}), frames.start


def _one_person(
    markers: Markers, subject: str | None, decisions: Decisions
) -> tuple[list[str], Floats]:
    """Return the markers under one person's prefix. Props have prefixes too, but few markers."""
    limits.check_bones(len(markers.names))
    groups: dict[str, list[int]] = {}
    for marker, name in enumerate(markers.names):
        groups.setdefault(name.rpartition(":")[0], []).append(marker)
    people = [
        prefix
        for prefix, members in groups.items()
        if len(find_landmarks([markers.names[marker] for marker in members])) > 5
    ]
    if not people:
        return list(markers.names), markers.positions.astype(np.float32)
    members = groups[people[decisions.pick_subject(people, subject)]]
    return [markers.names[m] for m in members], markers.positions[:, members].astype(np.float32)


def _choose_recipes(
    landmarks: Mapping[str, int], coverage: Floats, names: Sequence[str]
) -> dict[str, list[str]]:
    """Return the landmarks to use for each place: the best set of those that are seen most."""
    chosen = {}
    for place, recipes in _RECIPES.items():
        for side in "lr":
            sets = [[k if k == "sacrum" else f"{side}_{k}" for k in r.split()] for r in recipes]
            if whole := [keys for keys in sets if all(key in landmarks for key in keys)]:
                seen_in = [min(coverage[landmarks[key]] for key in keys) for keys in whole]
                chosen[f"{side}_{place}"] = whole[int(np.argmax(seen_in))]
    if missing := [joint for joint in LIMB_JOINTS if joint not in chosen]:
        cause = f"unknown marker set: nothing locates {listed(missing)} among {listed(names)}"
        raise ClipError(cause, _MAP_REMEDY)
    return chosen


def _in_view(
    positions: Floats, needed: Mapping[int, str], unseen: Bools, fps: float, decisions: Decisions
) -> slice:
    """Return the frames from when all needed markers are first known to when they last are."""
    known = seen(positions[:, list(needed)])
    whole = np.flatnonzero(known.all(axis=1))
    remedy = "Fill the gap in the capture software, or cut the take there"
    if len(whole) < 2:
        rarest = list(needed.values())[known.sum(axis=0).argmin()]
        raise ClipError(f"the whole body is never in view: {shown(rarest)} is hidden", remedy)
    if len(holes := np.flatnonzero(np.diff(whole) > 1)):
        start, stop = whole[holes[0]] + 1, whole[holes[0] + 1]
        hidden = list(needed.values())[known[start].argmin()]
        raise ClipError(
            f"{shown(hidden)} and the markers near it are hidden from {start / fps:.2f} to "
            f"{stop / fps:.2f} s, and gaps over {LONGEST_BLIND_GAP} s cannot be bridged",
            remedy,
        )
    frames = slice(int(whole[0]), int(whole[-1]) + 1)
    filled = unseen[frames][:, list(needed)]
    text = f"{filled.sum()} samples of {filled.any(axis=0).sum()} markers are filled in"
    if cut := len(positions) - len(whole):
        decisions.assume("gaps", f"{text}; {cut} frames at the ends are dropped, as out of view")
    else:
        decisions.note("gaps", text if filled.any() else "none")
    return frames


def _centres(paths: Mapping[str, Floats], recipes: Mapping[str, list[str]]) -> dict[str, Floats]:
    at = {
        place: np.mean([paths[key] for key in keys], axis=0, dtype=float)
        for place, keys in recipes.items()
    }
    trunk = normalized(at["l_shoulder"] + at["r_shoulder"] - at["l_hip"] - at["r_hip"])
    if len(recipes["l_hip"]) > 1 and len(recipes["r_hip"]) > 1:
        back = (paths[recipes["l_hip"][1]] + paths[recipes["r_hip"][1]]) / 2
        at["l_hip"], at["r_hip"] = _hips(
            paths["l_waist_front"], paths["r_waist_front"], back, trunk
        )
    left, width = at["l_hip"] - at["r_hip"], distance(at["l_shoulder"], at["r_shoulder"])
    for side, inward in (("l", -left), ("r", left)):
        if len(recipes[f"{side}_shoulder"]) == 1:
            at[f"{side}_shoulder"] -= _SHOULDER_DROP * width * trunk
        shin = at[f"{side}_knee"] - at[f"{side}_ankle"]
        heel = at.pop(f"{side}_heel", None)
        if heel is not None and f"{side}_toe" in at:  # the leg turns with the foot
            across = np.cross(shin, at[f"{side}_toe"] - heel)
            inward = across * np.sign(dot(across, inward).mean())
        for joint, share in _HALF_WIDTHS.items():
            if len(recipes[f"{side}_{joint}"]) == 1:
                at[f"{side}_{joint}"] += share * np.median(length(shin)) * normalized(inward)
    heads = [at.pop(place) for place in ("l_head", "r_head") if place in at]
    return at | ({"head": (heads[0] + heads[1]) / 2} if len(heads) == 2 else {})


def _hips(left: Floats, right: Floats, back: Floats, trunk: Floats) -> tuple[Floats, Floats]:
    """Return the hips' centres from the front and back of the pelvis.

    The shares follow Harrington et al. (2007), with their constants taken at an adult's size.
    """
    front, across = (left + right) / 2, normalized(left - right)
    width, depth = distance(left, right), distance(front, back)
    up = normalized(np.cross(front - back, across))
    ahead = np.cross(across, up)
    up *= np.sign(dot(up, trunk).mean())  # the axes may be left-handed
    middle = front - (0.24 * depth + 0.04 * width) * ahead - 0.345 * width * up
    return middle + 0.36 * width * across, middle - 0.36 * width * across
