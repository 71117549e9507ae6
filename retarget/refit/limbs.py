"""Reshapes a person's trunk and limbs, in place, so that they reach holds that have moved."""

import numpy as np

from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.retarget.vectors import UP, across, cross, dot, length, unit
from mocap2e1.units import Bools, Floats

_LEG = ("hip", "knee", "ankle", "toe")
_UPPER_BODY = [index for index, name in enumerate(JOINTS) if name[2:] not in _LEG]
_LEAST_REACH_DOWN = 0.18  # m below the shoulder, for a hand that bears weight behind the back


def lean(human: HumanMotion, pull: Floats) -> None:
    """Turn the trunk about the hips, to follow hands that rest higher or lower by (T,) metres."""
    pelvis = human.joint("pelvis")[:, None].copy()
    trunk = human.joint("neck")[:, None] - pelvis
    raised = trunk + UP * (pull * np.where(pull > 0, 2.0, 0.4))[:, None, None]
    old, new, points = unit(trunk), unit(raised), human.positions[:, _UPPER_BODY] - pelvis
    axis = cross(old, new)
    swept = cross(axis, points)
    human.positions[:, _UPPER_BODY] += swept + cross(axis, swept) / (1 + dot(old, new))[..., None]


def bend(human: HumanMotion, joints: list[str], shift: Floats) -> None:
    """Move the last two of a limb's four joints by (T, 3). Its middle joint bends to suit."""
    root, middle, end, tip = map(human.joint, joints)
    upper, lower = length(middle - root), length(end - middle)
    # A straight limb does not show which way it folds: a knee goes forward, an elbow back.
    usual = _forward(human, joints[0][2:]) * (1 if joints[1].endswith("knee") else -1)
    fold = across(middle - root, unit(end - root)) + 0.01 * usual
    end += shift
    tip += shift
    line, span = unit(end - root), np.clip(length(end - root), 1e-6, upper + lower)
    along = np.clip((span**2 + upper**2 - lower**2) / (2 * span), -upper, upper)
    aside = np.sqrt(upper**2 - along**2)
    bent = root + along[:, None] * line + aside[:, None] * unit(across(fold, line))
    middle += (bent - middle) * np.tanh(length(shift) / 0.01)[:, None]


def hand_is_stranded(before: HumanMotion, after: HumanMotion, side: str, place: Floats) -> Bools:
    """Tell where a hand's new (T, 3) place is high behind the back, as after a longer drop."""
    reach = place - after.joint(f"{side}_shoulder")
    own = (before.joint(f"{side}_shoulder") - before.joint(f"{side}_hand"))[:, 2]
    behind = dot(reach, across(_forward(after, "shoulder"), UP)) < 0
    return behind & (-reach[:, 2] < np.minimum(own - 0.05, _LEAST_REACH_DOWN))


def _forward(human: HumanMotion, girdle: str) -> Floats:
    left = human.joint(f"l_{girdle}") - human.joint(f"r_{girdle}")
    return unit(cross(left, human.joint("neck") - human.joint("pelvis")))
