"""Khronos glTF 2.0, as `.gltf` or `.glb`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap2e1.mocap import limits
from mocap2e1.mocap.decisions import Decisions
from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.formats.gltf_document import Animation, Document, Node
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.rotations import dot, from_quaternions, normalized
from mocap2e1.mocap.take import Frames, Placement, Rig, Take, spread
from mocap2e1.units import Floats

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


@dataclass(frozen=True, eq=False)
class _Track:
    """The keys of one property of one node."""

    times: Floats  # (K,), s
    values: Floats  # (K, width), or for a spline (3 K, width): tangent in, value, tangent out
    interpolation: str

    @property
    def moving_time(self) -> float:
        """The track's duration, or 0 if it only holds a pose."""
        some = self.values[spread(len(self.values), 20)]
        return float(self.times[-1] - self.times[0]) * bool((some != some[0]).any())

    def at(self, times: Floats) -> Floats:
        last = len(self.times) - 1
        before = np.clip(np.searchsorted(self.times, (times + 1e-4).astype("f4")) - 1, 0, last)
        after = np.minimum(before + 1, last)
        span = (self.times[after] - self.times[before])[:, None]
        s = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-9), 0, 1)
        if self.interpolation == "CUBICSPLINE":
            a, b = self.values[3 * before + 1], self.values[3 * after + 1]
            leaving, arriving = span * self.values[3 * before + 2], span * self.values[3 * after]
            bulge = s * (1 - s) * ((1 - s) * leaving - s * arriving)
            return a + s**2 * (3 - 2 * s) * (b - a) + bulge
        a, b = self.values[before].astype(float), self.values[after].astype(float)
        if self.interpolation == "STEP":
            return a
        return _slerp(a, b, s) if a.shape[1] == 4 else a + s * (b - a)


def read(path: Path, options: ReadOptions, decisions: Decisions) -> Take:
    document = Document(path)
    try:
        order, parents = _hierarchy(document.nodes)
        tracks = _pick_animation(document, options.animation, decisions)
    except IndexError:
        raise ClipError("it refers to a node, sampler or buffer that it does not hold") from None
    begin = min(float(track.times[0]) for track in tracks.values())
    duration = max(float(track.times[-1]) for track in tracks.values()) - begin
    fps = _rate(max((track.times for track in tracks.values()), key=len))
    limits.check_seconds(duration)
    limits.check_frames(duration * fps)
    times = begin + np.arange(int(duration * fps + 1.05)) / fps

    def local(bone: int, frames: Frames) -> Placement:
        index = order[bone]
        node = document.nodes[index]
        if node.matrix:
            matrix = np.reshape(node.matrix, (4, 4)).T
            return matrix[:3, 3], matrix[:3, :3]
        translation, rotation, scale = (
            tracks[index, part].at(times[frames])
            if (index, part) in tracks
            else np.array(getattr(node, part), float)
            for part in _WIDTHS
        )
        return translation, from_quaternions(rotation) * scale[..., None, :]

    names = [document.nodes[index].name or f"node {index}" for index in order]
    return Take(Rig(names, parents, len(times), local), fps=fps, unit=1.0, up="y")


def _hierarchy(nodes: list[Node]) -> tuple[list[int], list[int]]:
    """Return the nodes with parents first, and each one's parent as a place in that order."""
    limits.check_bones(len(nodes))
    children = [child for node in nodes for child in node.children]
    if len(set(children)) < len(children):
        raise ClipError("one of its nodes has two parents")
    queue = [(root, -1, 1) for root in sorted(set(range(len(nodes))) - set(children))]
    for place, (node, _, depth) in enumerate(queue):
        limits.check_bones(len(queue), depth)
        queue += [(child, place, depth + 1) for child in nodes[node].children]
    if not nodes or len(queue) < len(nodes):
        raise ClipError("its nodes form a loop, or it has none")
    return [node for node, _, _ in queue], [parent for _, parent, _ in queue]


def _pick_animation(
    document: Document, wanted: str | None, decisions: Decisions
) -> dict[tuple[int, str], _Track]:
    names, durations, animations = [], [], []
    for number, animation in enumerate(document.animations, 1):
        if tracks := _tracks(document, animation):
            names.append(animation.name or f"animation {number}")
            durations.append(max(track.moving_time for track in tracks.values()))
            animations.append(tracks)
    tracks = animations[decisions.pick_animation(names, durations, wanted)]
    limits.check_frames(
        sum(len(track.times) for track in tracks.values()) / len(tracks), len(tracks)
    )
    for track in tracks.values():
        limits.check_numbers(track.times, "the animation")
        limits.check_numbers(track.values, "the animation")
        if (track.times[1:] < track.times[:-1]).any():
            raise ClipError("the times of its keys run backwards")
    return tracks


def _tracks(document: Document, animation: Animation) -> dict[tuple[int, str], _Track]:
    tracks = {}
    for channel in animation.channels:
        node, part = channel.target.node, channel.target.path
        if node is not None and part in _WIDTHS:
            sampler = animation.samplers[channel.sampler]
            times, values = document.values(sampler.input)[:, 0], document.values(sampler.output)
            per_key = 3 if sampler.interpolation == "CUBICSPLINE" else 1
            if values.shape != (per_key * len(times), _WIDTHS[part]):
                raise ClipError(f"the {part} of node {node} does not have a value for each key")
            tracks[node, part] = _Track(times, values, sampler.interpolation)
    return tracks


def _rate(times: Floats) -> float:
    """Return the rate of the keys if they were sampled, or 30 if they are sparse or uneven."""
    steps = np.diff(times.astype(float))
    usual = steps[steps < 1.5 * np.median(steps)] if len(steps) else steps
    rate = 1 / usual.mean() if len(usual) and usual.mean() > 0 else 0.0
    return float(min(round(rate, 2), limits.RATES[1])) if rate >= 15 else 30.0


def _slerp(a: Floats, b: Floats, share: Floats) -> Floats:
    """Return quaternions, not of unit length, along the shorter arcs from `a` to `b`."""
    a, b = normalized(a), normalized(b)
    cosine = dot(a, b)[:, None]
    turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    weights = [each * np.sinc(each * turns) for each in (1 - share, share)]
    return weights[0] * a + np.copysign(weights[1], cosine) * b
