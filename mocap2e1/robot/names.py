"""The E1's links and joints under the vendor's names, in the order of every array."""

_LEG = ("hip_yaw", "hip_roll", "hip_pitch", "knee", "ankle_pitch", "ankle_roll")
_ARM = ("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow_pitch", "elbow_yaw")

TORSO = "waist_roll_link"
"""Welded to the waist; it carries the head and the arms."""

LINK_NAMES = (
    "base_link",
    *(f"{side}_leg_{part}_link" for side in "lr" for part in _LEG),
    "waist_yaw_link",
    TORSO,
    *(f"{side}_arm_{part}_link" for side in "lr" for part in _ARM),
)
JOINT_NAMES = tuple(
    name.removesuffix("_link") + "_joint" for name in LINK_NAMES[1:] if name != TORSO
)

FEET = ("l_leg_ankle_roll_link", "r_leg_ankle_roll_link")
KNEES = ("l_leg_knee_link", "r_leg_knee_link")
HANDS = ("l_arm_elbow_yaw_link", "r_arm_elbow_yaw_link")
TRUNK = ("waist_yaw_link", TORSO)
"""Head, torso and waist: the links that must never touch the terrain."""


def link_ids(*names: str) -> list[int]:
    return [LINK_NAMES.index(name) for name in names]


def other_side(name: str) -> str:
    """Return the name of a link's, joint's or shape's mirror image."""
    return {"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]


def plain_name(name: str) -> str:
    """Return "left elbow pitch" for "l_arm_elbow_pitch_joint", for messages."""
    words = {"l": "left", "r": "right", "leg": "", "arm": "", "joint": "", "link": ""}
    return " ".join(filter(None, (words.get(word, word) for word in name.split("_"))))
