"""Files of arrays: SMPL parameters, or the positions of joints."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, listed
from mocap2e1.mocap.formats.archives import as_numbers, as_text, first_of, read_arrays
from mocap2e1.mocap.formats.positions import read_positions
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.smpl import has_poses, read_smpl
from mocap2e1.mocap.take import Take
from mocap2e1.unpickle import Arrays

_RATES = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")
_POSITIONS = "global_joint_positions joint_positions positions joints joints3d keypoints3d motion"


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    arrays = read_arrays(path)
    groups: dict[str, Arrays] = {"": {}}
    for key, array in arrays.items():
        group, _, name = key.rpartition("/")
        groups.setdefault(group, {})[name.lower()] = array
    fields = groups[""]
    if people := _people(groups):
        fields = fields | groups[people[decisions.pick_subject(people, options.subject)]]
        take = read_smpl(fields, options.body_model, decisions)
    else:
        solid = [array for array in fields.values() if array.ndim > 2 or len(fields) == 1]
        positions = first_of(fields, _POSITIONS)
        if "betas" in fields and positions is None:
            cause = "it holds a body shape but no poses"
            raise ClipError(cause, "It is not a clip, so leave it out")
        if positions is None and len(solid) != 1:
            cause = f"it holds no SMPL poses or joint positions, only {listed(arrays) or 'nothing'}"
            raise ClipError(cause, "Save 'poses' and 'trans', or 'joints' of shape (frames, J, 3)")
        names = as_text(first_of(fields, "joint_names names"))
        positions = as_numbers(solid[0] if positions is None else positions, "it")
        take = read_positions(positions, names, options.skeleton, decisions)
    return take if options.fps else replace(take, fps=_rate(fields))


def _people(groups: dict[str, Arrays]) -> list[str]:
    """Return the groups of SMPL parameters, one a person: the outermost, in world coordinates."""
    posed = [name for name, fields in groups.items() if has_poses(fields)]
    posed = [name for name in posed if "global" in name or "world" in name] or posed
    depths = [name.count("/") + bool(name) for name in posed]
    return [name for name, depth in zip(posed, depths, strict=True) if depth == min(depths)]


def _rate(fields: Arrays) -> float | None:
    rates = {
        key: round(float(as_numbers(fields[key], f"'{key}'").flat[0]), 3)
        for key in _RATES
        if key in fields and fields[key].size == 1
    }
    if rates and np.ptp(list(rates.values())) > 0.01:
        stated = " and ".join(f"{key} says {rate:g}" for key, rate in rates.items())
        raise ClipError(f"its rates disagree: {stated}", "Say which is right with --fps")
    return next(iter(rates.values()), None)
