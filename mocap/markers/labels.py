"""What markers are called: Plug-in Gait, CMU, Vicon, OptiTrack, Qualisys, OpenSim and OpenCap."""

from collections.abc import Mapping, Sequence

from mocap2e1.mocap.skeleton.names import readings, without_prefix

_SIDED = {
    "waist_front": "asi asis ias fwt waistfront frontwaist",
    "waist_back": "psi psis ips bwt waistback backwaist",
    "hip_centre": "hjc hipjc",
    "knee_out": "kne knee kneeout kneelat kneelateral latknee lknee lepi lfc fle lek lfe",
    "knee_in": "kni knm kneein kneemed kneemedial medknee mknee mkne mepi mfc fme mek mfe",
    "ankle_out": "ank ankle ankleout anklelat anklelateral latankle lankle lmal fal lm",
    "ankle_in": "ani anm med anklein anklemed anklemedial medankle mankle mank mmal tam mm",
    "heel": "hee hel heel heelback calc cal fcc",
    "ball_in": "mt1 p1mt 1mt 1meta fm1 toein toemed mth1",
    "ball_out": "mt5 p5mt 5mt 5meta fm5 toeout toelat forefoot5 mth5",
    "toe": "fm2 mt2 forefoot2 toe toetip",
    "shoulder_top": "sho sh shoulder shouldertop acr acromion acromium sae cap caj",
    "shoulder_front": "fsh ash shoulderfront",
    "shoulder_back": "bsh psh shoulderback",
    "elbow_out": "elb elbow elbowout elbowlat latelbow lelbow lel hle",
    "elbow_in": "iel elbin elm elbowin elbowmed medelbow melbow mel hme",
    "wrist_in": "wra iwr wristin wristmed wristradius lwrist faradius rsp",
    "wrist_out": "wrb owr wristout wristlat wristulna mwrist faulna usp",
    "wrist": "wr wri wre wrist",
    "hand_in": "ihand handin",
    "hand_out": "ohand handout",
    "hand": "fin hand hand2 hm2 finger",
    "head_front": "fhd headfront ah",
    "head_back": "bhd headback ph",
    "head_side": "head headside temple",
}
_CENTRAL = {"sacrum": "sacr sacrum sacral vsacral sac s2 waistback"}
_SEGMENTS = [  # the beginnings of the landmarks that keep their distances
    ("l_waist", "r_waist", "l_hip", "r_hip", "sacrum"),
    ("l_head", "r_head"),
    *[
        tuple(f"{side}_{word}" for word in row.split())
        for side in "lr"
        for row in (
            "knee ankle",
            "ankle heel ball toe",
            "shoulder elbow",
            "elbow wrist",
            "wrist hand",
        )
    ],
]
_ALIASES = {
    (side, alias): (f"{side}_{landmark}" if side else landmark, rank)
    for table, sides in ((_SIDED, "lr"), (_CENTRAL, [""]))
    for landmark, row in table.items()
    for rank, alias in enumerate([*row.split(), landmark.replace("_", "")])
    for side in sides
}


def find_landmarks(names: Sequence[str]) -> dict[str, int]:
    """Return the marker on each landmark that has one, under keys such as "l_knee_out"."""
    found = []
    for marker, name in enumerate(without_prefix(names)):
        for side, rest in readings(name):
            if known := _ALIASES.get((side, rest.removesuffix("study"))):  # OpenCap's ending
                found.append((known[1], marker, known[0]))
    return {landmark: marker for _, marker, landmark in sorted(found, reverse=True)}


def segments_of(landmarks: Mapping[str, int]) -> list[list[int]]:
    """Return the markers on each rigid part of the body."""
    return [[m for key, m in landmarks.items() if key.startswith(part)] for part in _SEGMENTS]
