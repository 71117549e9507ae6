"""SMPL parameters under the names that AMASS, GVHMR, WHAM and their like give them."""

from pathlib import Path

import numpy as np

from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.formats.archives import as_numbers, as_text, first_of
from mocap2e1.mocap.rotations import from_rotation_vectors
from mocap2e1.mocap.smpl.body_model import shaped_offsets
from mocap2e1.mocap.smpl.skeleton import NAMES, OFFSETS, PARENTS, POSED, fit_size
from mocap2e1.mocap.take import Frames, Placement, Rig, Take
from mocap2e1.units import Floats
from mocap2e1.unpickle import Arrays

# Where a file has several of one row, the first is taken: world coordinates before a camera's.
_WHOLE = "pose_world poses pose fullpose pose_aa smpl_poses pred_rotmat"
_ROOT = "global_orient root_orient"
_BODY = "body_pose pose_body"
_TRANSLATION = "trans_world trans transl translation smpl_trans pred_trans"
_SHAPE = "betas beta shape pred_shape"
_KINDS = {24: "smpl", 52: "smplh"}  # by their count of posed joints; any other is SMPL-X's


def has_poses(fields: Arrays) -> bool:
    return first_of(fields, f"{_WHOLE} {_BODY}") is not None


def read_smpl(fields: Arrays, body_model: Path | None, decisions: Decisions) -> Take:
    """Return one person's take, on their own skeleton if there is a body model."""
    turns = _turns(fields)
    translation = _translation(fields, len(turns))

    def rig(offsets: Floats) -> Rig:
        def local(joint: int, frames: Frames) -> Placement:
            offset = offsets[joint] + (0 if joint else translation[frames])
            if joint >= POSED:
                return offset, np.eye(3)
            turn = turns[frames, joint].astype(float)
            return offset, turn if turn.ndim == 3 else from_rotation_vectors(turn)

        return Rig(NAMES, PARENTS, len(turns), local)

    if body_model is None:
        size = fit_size(rig(OFFSETS))
        text = f"the built-in skeleton at {size:.2f} times its size"
        decisions.note("body", f"{text}; --body-model gives the person's own")
        return Take(rig(size * OFFSETS), unit=1.0)
    kind = _KINDS.get(turns.shape[1], "smplx")
    gender = "".join(as_text(fields.get("gender"))[:1]).lower()
    gender = next((each for each in ("female", "male") if each in gender), "neutral")
    return Take(rig(shaped_offsets(body_model, kind, gender, _betas(fields), decisions)), unit=1.0)


def _turns(fields: Arrays) -> Floats:
    """Return each joint's rotation, as vectors (T, J, 3) or as matrices (T, J, 3, 3)."""
    whole, root, body = (first_of(fields, keys) for keys in (_WHOLE, _ROOT, _BODY))
    arrays = [whole] if whole is not None or root is None else [root, body]
    parts = [_per_joint(as_numbers(array, "the pose")) for array in arrays if array is not None]
    if len({(len(part), part.ndim) for part in parts}) != 1:
        raise ClipError("its root orientation is missing, or does not match its body's poses")
    turns = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
    if turns.shape[1] < POSED:
        raise ClipError(f"its poses have {turns.shape[1]} joints, where SMPL has {POSED} or more")
    return turns


def _per_joint(array: Floats) -> Floats:
    array = array[0] if array.ndim > 2 and len(array) == 1 else array  # a batch of one
    if array.ndim > 2 and array.shape[-2:] == (3, 3) and array.size:
        return array.reshape(len(array), -1, 3, 3)
    vectors = (array.ndim == 2 and array.shape[1] % 3 == 0) or array.shape[2:] == (3,)
    if not vectors or not array.size:
        cause = f"its poses have shape {array.shape}"
        raise ClipError(cause, "Save a row of axis-angle vectors or rotation matrices a frame")
    return array.reshape(len(array), -1, 3)


def _translation(fields: Arrays, frames: int) -> Floats:
    translation = first_of(fields, _TRANSLATION)
    if translation is None:
        remedy = "Use an estimator that finds the path through the world, such as GVHMR or WHAM"
        raise ClipError("it holds poses but no translation ('trans' or 'transl')", remedy)
    if translation.size != 3 * frames or translation.shape[-1] != 3:
        raise ClipError(f"it has {frames} poses, but a translation of shape {translation.shape}")
    scale = as_numbers(fields.get("smpl_scaling", np.ones(1)), "the scale").mean()  # AIST++
    return as_numbers(translation.reshape(-1, 3), "the translation") / scale


def _betas(fields: Arrays) -> Floats:
    betas = first_of(fields, _SHAPE)
    if betas is None or not betas.ndim or not betas.size:
        return np.zeros(0)
    return as_numbers(betas, "the shape").reshape(-1, betas.shape[-1]).mean(axis=0)
