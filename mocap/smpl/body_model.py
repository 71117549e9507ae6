"""A person's own rest skeleton, from a licensed body model and their shape coefficients."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.formats.archives import as_numbers, read_arrays
from mocap2e1.mocap.smpl.skeleton import HANDS, PARENTS, POSED
from mocap2e1.units import Floats

_KINDS = {24: "smpl", 52: "smplh", 55: "smplx"}  # by their count of joints
_MOST_FILES = 10_000
_SHAPES = 300  # coefficients; the rest of SMPL-X's are expressions
_REMEDY = "Give --body-model a SMPL, SMPL-H or SMPL-X model file, or a folder of them"


def shaped_offsets(
    source: Path, kind: str, gender: str, betas: Floats, decisions: Decisions
) -> Floats:
    """Return the (24, 3) offsets of the joints from their parents, and the pelvis's own place.

    Joints depend on shape but not on the skin's deformation, so no frame's mesh is ever built.
    `smplx` is given the arrays, since its own loader would run whatever a pickle names.
    """
    path = _find_model(source, kind, gender) if source.is_dir() else source
    template, directions, regressor = _read_model(path)
    count = min(len(betas), directions.shape[2], _SHAPES)

    import torch
    from smplx.lbs import blend_shapes, vertices2joints

    def tensor(array: Floats) -> torch.Tensor:
        return torch.from_numpy(np.array(array, float))

    shape = blend_shapes(tensor(betas[None, :count]), tensor(directions[..., :count]))
    joints = vertices2joints(tensor(regressor), tensor(template) + shape)[0].numpy()
    text, found = f"{path.name}, with {count} shape coefficients", _KINDS[len(joints)]
    if (found == "smplx") != (kind == "smplx") or _gender(path) not in (gender, ""):
        decisions.assume("body", f"{text}, though the clip was made for the {gender} {kind}")
    else:
        decisions.note("body", text)
    joints = joints[[*range(POSED), *HANDS[len(joints)]]]
    return np.vstack([joints[:1], joints[1:] - joints[PARENTS[1:]]])


def _read_model(path: Path) -> tuple[Floats, Floats, Floats]:
    if not path.is_file():
        raise ClipError(f"the body model {path} does not exist", _REMEDY)
    try:
        arrays = read_arrays(path)
        template, directions, regressor = (
            as_numbers(arrays[key], key) for key in ("v_template", "shapedirs", "J_regressor")
        )
    except (ClipError, KeyError) as error:
        why = error.cause if isinstance(error, ClipError) else f"it has no {error}"
        raise ClipError(f"the body model {path} cannot be used: {why}", _REMEDY) from None
    match template.shape, directions.shape, regressor.shape:
        case (a, 3), (b, 3, _), (joints, c) if a == b == c and joints in _KINDS:
            return template, directions, regressor
    raise ClipError(f"the arrays of {path} do not have the shapes of a SMPL body's", _REMEDY)


def _find_model(folder: Path, kind: str, gender: str) -> Path:
    """Return the file of that kind and gender, as `smplx` or AMASS lays its folders out."""
    files = [p for p in islice(folder.rglob("*"), _MOST_FILES) if p.suffix in (".npz", ".pkl")]
    files = [file for file in files if _kind(file) and _gender(file) in (gender, "neutral", "")]
    if not files:
        raise ClipError(f"{folder} holds no {gender} or neutral body model", _REMEDY)
    return min(files, key=lambda f: (_kind(f) != kind, _gender(f) != gender, f.suffix, str(f)))


def _kind(path: Path) -> str:
    """Return the kind of model that a file's name, or else its folders, say it is."""
    kinds = re.findall(r"smpl(?:[-+_]?([hx])(?![a-z]))?", "/".join(path.parts[-3:]).lower())
    return "smpl" + kinds[-1] if kinds else ""


def _gender(path: Path) -> str:
    words = re.findall("[a-z]+", f"{path.parent.name} {path.stem}".lower())
    genders = {"female": "female", "f": "female", "male": "male", "m": "male", "neutral": "neutral"}
    return next((genders[word] for word in reversed(words) if word in genders), "")
