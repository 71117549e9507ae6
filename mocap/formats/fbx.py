"""Autodesk FBX, binary or text, through ufbx."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import ufbx

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError, shown
from mocap2e1.mocap.options import Axis, ReadOptions
from mocap2e1.mocap.rotations import from_quaternions
from mocap2e1.mocap.take import Frames, Placement, Rig, Take

_AXES: tuple[Axis, ...] = ("x", "-x", "y", "-y", "z", "-z")  # in the order of ufbx.CoordinateAxis

_kept: list[Any] = []


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    scene = _load(path)
    stacks = [(stack, curves) for stack in _keep(scene.anim_stacks) if (curves := _curves(stack))]
    spans = [_span(stack, curves) for stack, curves in stacks]
    names, durations = [stack.name for stack, _ in stacks], [end - begin for begin, end in spans]
    chosen = decisions.pick_animation(names, durations, options.animation)
    (stack, curves), (begin, end) = stacks[chosen], spans[chosen]
    fps = _rate(scene.settings.frames_per_second, curves)
    limits.check_seconds(end - begin)
    limits.check_frames((end - begin) * fps)
    times = begin + np.arange(int((end - begin) * fps + 1.01)) / fps

    nodes, animation = sorted(_keep(scene.nodes), key=lambda node: node.node_depth), stack.anim
    limits.check_bones(len(nodes), nodes[-1].node_depth)
    index = {node.typed_id: place for place, node in enumerate(nodes)}
    parents = [
        index[parent.typed_id] if parent else -1 for parent in _keep(n.parent for n in nodes)
    ]

    def local(bone: int, frames: Frames) -> Placement:
        node, values = nodes[bone], list[float]()
        for time in times[frames].tolist():
            translation, rotation, scale = ufbx.evaluate_transform(animation, node, time)
            values += translation + rotation + scale
        table = np.reshape(values, (-1, 10))
        return table[:, :3], from_quaternions(table[:, 3:7]) * table[:, None, 7:]

    up, unit = scene.settings.axes.up, scene.settings.unit_meters
    return Take(
        Rig([node.name for node in nodes], parents, len(times), local),
        fps=fps,
        unit=unit if 1e-9 < unit < 1e9 else None,
        up=_AXES[up] if up < len(_AXES) else None,
    )


def _load(path: Path) -> Any:
    try:
        scene = ufbx.load_memory(
            path.read_bytes(),
            file_format=ufbx.FileFormat.FBX,
            ignore_geometry=True,
            ignore_embedded=True,
            inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
        )
    except ufbx.UfbxError as error:
        raise ClipError(f"it is truncated, damaged or not an FBX file ({shown(error)})") from None
    return _keep([scene])[0]


def _keep(elements: Iterable[Any]) -> list[Any]:
    """Return a list of elements, each of which is then never freed.

    ufbx 0.0.5 gives up a reference that it does not own whenever it hands out an element again.
    Every element must pass through here as it is fetched, or Python frees it while it is in use.
    """
    fetched = list(elements)
    _kept.extend(2 * fetched)
    return fetched


def _curves(stack: Any) -> list[Any]:
    """Return the curves that change over time."""
    values = [value for layer in _keep(stack.layers) for value in _keep(layer.anim_values)]
    curves = [curve for value in values for curve in _keep(value.curves) if curve is not None]
    return [c for c in curves if c.max_time > c.min_time and c.max_value > c.min_value]


def _span(stack: Any, curves: list[Any]) -> tuple[float, float]:
    """Return the part of a stack's time that has keys."""
    first, last = min(c.min_time for c in curves), max(c.max_time for c in curves)
    begin, end = max(first, stack.time_begin), min(last, stack.time_end)
    return (begin, end) if begin < end else (first, last)


def _rate(scene_rate: float, curves: list[Any]) -> float:
    """Return the scene's rate, unless the keys lie closer: many scenes are left at 24 or 30."""
    densest = max(curves, key=lambda curve: len(curve.keyframes))
    key_rate = (len(densest.keyframes) - 1) / (densest.max_time - densest.min_time)
    usable = scene_rate >= limits.RATES[0] and key_rate < 1.1 * scene_rate
    return float(scene_rate if usable else np.clip(round(key_rate), 30, limits.RATES[1]))
