"""Arrays of joint positions, HumanML3D's among them."""

from pathlib import Path

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.rotations import from_euler, turned
from mocap2e1.mocap.skeleton.user_files import read_names
from mocap2e1.mocap.smpl.skeleton import joint_names
from mocap2e1.mocap.take import Points, Take
from mocap2e1.units import Floats

_HUMANML_FEATURES, _HUMANML_JOINTS = 263, 22
_HUMANML_RATE = (20, "HumanML3D's")


def read_positions(
    array: Floats, stored_names: list[str], skeleton: Path | None, decisions: Decisions
) -> Take:
    """Return the take in an array of shape (T, J, 3), (T, 3 J), (J, 3, T) or (T, 263)."""
    positions = _as_frames(array[0] if array.ndim > 3 and len(array) == 1 else array)
    count = positions.shape[1]
    limits.check_bones(count)
    names = read_names(skeleton) or stored_names
    if not names and skeleton:  # a bone map, whose entries are the joints' places
        names = [str(index) for index in range(count)]
    if not names and (names := joint_names(count)):
        decisions.assume("joint order", "SMPL's, by the count of joints; --skeleton gives another")
    remedy = "Give --skeleton a file with one name a line, in the array's order"
    if not names:
        raise ClipError(f"unknown skeleton: the array does not name its {count} joints", remedy)
    if len(names) != count:
        raise ClipError(f"it has {count} joints, but the list has {len(names)} names", remedy)
    # HumanML3D starts every clip above the origin.
    humanml = count == _HUMANML_JOINTS and not positions[:1, 0, ::2].round(6).any()
    return Take(Points(names, positions), usual_fps=_HUMANML_RATE if humanml else None)


def _as_frames(array: Floats) -> Floats:
    match array.shape:
        case (_, width) if width == _HUMANML_FEATURES:
            return _from_humanml_features(array.astype(float))
        case (frames, width) if width and width % 3 == 0:
            return array.reshape(frames, width // 3, 3)
        case (_, _, 3):
            return array
        case (_, 3, _):
            return array.transpose(2, 0, 1)
    raise ClipError(
        f"its array has shape {array.shape}", "Save one person's joints as (frames, joints, 3)"
    )


def _from_humanml_features(features: Floats) -> Floats:
    """Integrate the root's turning and travel, and place the joints that are stored around it."""
    half_yaw = np.cumsum(features[:, :1], axis=0) - features[:, :1]
    to_world = from_euler("y", -2 * half_yaw)
    steps = np.zeros((len(features), 3))
    steps[1:, ::2] = features[:-1, 1:3]
    local = np.zeros((len(features), _HUMANML_JOINTS, 3))
    local[:, 0, 1] = features[:, 3]
    local[:, 1:] = features[:, 4:67].reshape(-1, _HUMANML_JOINTS - 1, 3)
    return turned(to_world[:, None], local) + np.cumsum(turned(to_world, steps), axis=0)[:, None]
