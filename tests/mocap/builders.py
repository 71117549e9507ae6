"""One walk, written in every format. The rotations are SciPy's, so they check the reader's own."""

import base64
import json
import struct
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap2e1.errors import FileError
from mocap2e1.human import JOINTS, PARENTS
from mocap2e1.mocap import ReadOptions, read_clip
from mocap2e1.mocap.figure import BONES
from mocap2e1.mocap.synthetic import walk, walking_figure

TO_Y_UP = Rotation.from_euler("x", -90, degrees=True)
LIMBS = [index for index, joint in enumerate(JOINTS) if joint[:2] in ("l_", "r_")]


def read(path, **options):
    return read_clip(path, ReadOptions(**options))


def refusal(path, **options):
    """Return the message with which a file is refused. It must name the file, on one line."""
    with pytest.raises(FileError) as caught:
        read(path, **options)
    message = str(caught.value)
    assert message.startswith(str(path)) and "\n" not in message
    return message


@cache
def truth():
    """The walk's (T, len(JOINTS), 3) positions at 50 Hz."""
    return walk(steps=3).positions


def error(clip, expected=None, joints=LIMBS):
    """Return the largest distance between a clip and the walk, apart from the floor's height."""
    expected = truth() if expected is None else expected
    assert abs(len(clip.motion) - len(expected)) <= 1
    count = min(len(clip.motion), len(expected))
    offsets = clip.motion.positions[:count, joints] - expected[:count, joints]
    offsets[..., 2] -= np.median(offsets[..., 2])
    return np.linalg.norm(offsets, axis=2).max()


@dataclass(frozen=True)
class Actor:
    """An animated skeleton. A parent comes before its children."""

    names: list
    parents: list
    offsets: np.ndarray
    turns: list  # each bone's Rotation in its parent's axes, per frame
    root: np.ndarray
    fps: float

    def world(self):
        positions, turns = [self.root], [self.turns[0]]
        for bone, parent in list(enumerate(self.parents))[1:]:
            positions.append(positions[parent] + turns[parent].apply(self.offsets[bone]))
            turns.append(turns[parent] * self.turns[bone])
        return np.stack(positions, axis=1), turns

    def in_axes(self, turn=TO_Y_UP, scale=100):
        turns = [turn * each * turn.inv() for each in self.turns]
        offsets, root = scale * turn.apply(self.offsets), scale * turn.apply(self.root)
        return replace(self, offsets=offsets, root=root, turns=turns)

    def in_another_rest_pose(self):
        """The same motion, with every bone's axes turned at random."""
        rest = Rotation.random(len(self.names), rng=1)
        offsets, turns = self.offsets.copy(), [self.turns[0] * rest[0]]
        for bone, parent in list(enumerate(self.parents))[1:]:
            offsets[bone] = rest[parent].inv().apply(offsets[bone])
            turns.append(rest[parent].inv() * self.turns[bone] * rest[bone])
        return replace(self, offsets=offsets, turns=turns)

    def named(self, names):
        return replace(self, names=list(names))

    def with_bone_above(self, name, new, share):
        """Put a bone that never turns `share` of the way from a bone's parent to it."""
        at = self.names.index(name)
        parents = [parent + (parent >= at) for parent in self.parents]
        offsets = np.insert(self.offsets, at, share * self.offsets[at], axis=0)
        offsets[at + 1] *= 1 - share
        return replace(
            self,
            names=[*self.names[:at], new, *self.names[at:]],
            parents=[*parents[: at + 1], at, *parents[at + 1 :]],
            offsets=offsets,
            turns=[*self.turns[:at], Rotation.identity(len(self.root)), *self.turns[at:]],
        )

    def without(self, *names):
        kept = [bone for bone, name in enumerate(self.names) if name not in names]
        return replace(
            self,
            names=[self.names[bone] for bone in kept],
            parents=[-1] + [kept.index(self.parents[bone]) for bone in kept[1:]],
            offsets=self.offsets[kept],
            turns=[self.turns[bone] for bone in kept],
        )

    def children(self, bone):
        return [child for child, parent in enumerate(self.parents) if parent == bone]


@cache
def actor(fps=50):
    """The walk in metres with Z up, under MotionBuilder's names."""
    figure = walking_figure(steps=3, fps=fps)
    return Actor(
        [BONES[joint].name for joint in JOINTS],
        [JOINTS.index(parent) if parent else -1 for parent in PARENTS.values()],
        np.array([BONES[joint].offset for joint in JOINTS]),
        [Rotation.from_matrix(figure.local_turn(joint)) for joint in JOINTS],
        figure.pelvis,
        fps,
    )


def words(values):
    return " ".join(f"{value:.6f}" for value in np.ravel(values))


def euler(turn, order):
    return turn.as_euler(order, degrees=True, suppress_warnings=True)


def bvh_text(*actors, orders=("ZXY",), positions=None):
    """`positions` gives every joint six channels, "whole" or "relative" to its offset."""
    columns, orders = [], cycle(orders)

    def lines(person, bone):
        order, offset = next(orders), person.offsets[bone]
        channels = [f"{axis}rotation" for axis in order]
        if not bone or positions:
            channels = [f"{axis}position" for axis in "XYZ"] + channels
            still = np.tile(offset * (positions == "whole"), (len(person.root), 1))
            columns.append(still if bone else person.root)
        columns.append(euler(person.turns[bone], order))
        yield from (f"{'JOINT' if bone else 'ROOT'} {person.names[bone]}", "{")
        yield from (f"\tOFFSET {words(offset)}", f"\tCHANNELS {len(channels)} {' '.join(channels)}")
        for child in person.children(bone):
            yield from lines(person, child)
        if not person.children(bone):
            yield from ("End Site", "{", "\tOFFSET 0 0 0", "}")
        yield "}"

    head = ["HIERARCHY", *(line for person in actors for line in lines(person, 0)), "MOTION"]
    head += [f"Frames: {len(columns[0])}", f"Frame Time: {1 / actors[0].fps:.6f}"]
    return "\n".join([*head, *map(words, np.hstack(columns)), ""])


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def acclaim_texts(person):
    """Return an ASF and an AMC. There a bone spans from its parent's end to its own."""
    person = person.in_axes(scale=0.45 / 0.0254)
    axes = Rotation.random(len(person.names), rng=2)
    names = ["root", *(name.lower() for name in person.names[1:])]
    bones, tree, moving = [], [], {"root": np.hstack([person.root, euler(person.turns[0], "xyz")])}
    for bone, parent in list(enumerate(person.parents))[1:]:
        size = np.linalg.norm(person.offsets[bone])
        direction = words(person.offsets[bone] / size)
        bones += ["begin", f"name to{bone}", f"direction {direction}", f"length {size}"]
        bones += ["axis 0 0 0 XYZ", "end", "begin", f"name {names[bone]}", "direction 1 0 0"]
        bones += ["length 0", f"axis {words(euler(axes[bone], 'xyz'))} XYZ", "dof rx ry rz", "end"]
        tree += [f"{names[parent]} to{bone}", f"to{bone} {names[bone]}"]
        moving[names[bone]] = euler(axes[bone].inv() * person.turns[bone] * axes[bone], "xyz")
    asf = [":version 1.10", ":units", "length 0.45", "angle deg", ":root"]
    asf += ["order TX TY TZ RX RY RZ", "axis XYZ", "position 0 0 0", "orientation 0 0 0"]
    asf += [":bonedata", *bones, ":hierarchy", "begin", *tree, "end", ""]
    amc = [":FULLY-SPECIFIED", ":DEGREES"]
    for frame in range(len(person.root)):
        amc += [str(frame + 1), *(f"{name} {words(rows[frame])}" for name, rows in moving.items())]
    return "\n".join(asf), "\n".join([*amc, ""])


def gltf_parts(person, interpolation="LINEAR", animations=(("walk", None),)):
    """Return a document and its buffer: centimetre bones under a node that scales them."""
    person, data = person.in_axes(), bytearray()
    document = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "animations": []}
    document["nodes"] = [
        {"name": name, "translation": [*offset], "children": person.children(bone)}
        for bone, (name, offset) in enumerate(zip(person.names, person.offsets, strict=True))
    ] + [{"children": [0], "matrix": [*np.diag([0.01, 0.01, 0.01, 1]).ravel()]}]

    def accessor(values):
        raw, kind = values.astype("<f4").tobytes(), {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
        view = {"bufferView": len(document["bufferViews"]), "componentType": 5126}
        document["bufferViews"] += [{"buffer": 0, "byteOffset": len(data), "byteLength": len(raw)}]
        document["accessors"] += [view | {"count": len(values), "type": kind[values.shape[1]]}]
        data.extend(raw)
        return len(document["accessors"]) - 1

    tracks = [(bone, "rotation", turn.as_quat()) for bone, turn in enumerate(person.turns)]
    for name, count in animations:
        times = accessor(np.arange(len(person.root))[:count, None] / person.fps)
        animation = {"name": name, "channels": [], "samplers": []}
        for index, (node, part, keys) in enumerate([*tracks, (0, "translation", person.root)]):
            if interpolation == "CUBICSPLINE":
                slopes = np.gradient(keys, axis=0) * person.fps
                keys = np.stack([slopes, keys, slopes], axis=1)
            output = accessor(keys[:count].reshape(-1, keys.shape[-1]))
            sampler = {"input": times, "output": output, "interpolation": interpolation}
            animation["samplers"].append(sampler)
            animation["channels"].append({"sampler": index, "target": {"node": node, "path": part}})
        document["animations"].append(animation)
    return document | {"buffers": [{"byteLength": len(data)}]}, bytes(data)


def glb_bytes(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN\0") + data


def gltf_text(document, data, uri=None):
    uri = uri or "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps(document | {"buffers": [{"uri": uri, "byteLength": len(data)}]})


def fbx_text(person):
    """Return FBX 7.4 text, in a scene whose rate was left at 24."""
    person = person.in_axes()
    ticks = [round(frame * 46186158000 / person.fps) for frame in range(len(person.root))]
    objects = ['AnimationStack: 1, "AnimStack::walk", "" {\n}']
    objects += ['AnimationLayer: 2, "AnimLayer::base", "" {\n}']
    links = ['C: "OO",2,1']

    def array(name, values):
        return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"

    def animate(model, node, part, values):
        objects.append(f'AnimationCurveNode: {node}, "AnimCurveNode::{part[0]}", "" {{\n}}')
        links.extend([f'C: "OO",{node},2', f'C: "OP",{node},{model}, "Lcl {part}"'])
        for curve, (axis, keys) in enumerate(zip("XYZ", values.T, strict=True), node + 1):
            body = array("KeyTime", ticks) + array("KeyValueFloat", keys.round(5))
            body += array("KeyAttrFlags", [4]) + array("KeyAttrDataFloat", [0, 0, 0, 0])
            body += array("KeyAttrRefCount", [len(keys)])
            objects.append(f'AnimationCurve: {curve}, "AnimCurve::", "" {{\n{body}}}')
            links.append(f'C: "OP",{curve},{node}, "d|{axis}"')

    for bone, parent in enumerate(person.parents):
        model, offset = 100 * (bone + 1), words(person.offsets[bone]).replace(" ", ",")
        place = f'Properties70: {{\nP: "Lcl Translation", "Lcl Translation", "", "A",{offset}\n}}'
        objects.append(f'Model: {model}, "Model::{person.names[bone]}", "LimbNode" {{\n{place}\n}}')
        links.append(f'C: "OO",{model},{100 * (parent + 1)}')
        animate(model, model + 10, "Rotation", euler(person.turns[bone], "xyz"))
    animate(100, 120, "Translation", person.root)
    head = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
    head += 'GlobalSettings: {\nProperties70: {\nP: "TimeMode", "enum", "", "",11\n}\n}'
    return "\n".join([head, "Objects: {", *objects, "}", "Connections: {", *links, "}", ""])


_LEFT_MARKERS = {  # the bone that each is stuck to, and where, in the T-pose
    "ASI": ("Hips", 0.055, 0.125, 0.086),
    "PSI": ("Hips", -0.125, 0.045, 0.086),
    "THI": ("UpLeg", 0.03, 0.08, -0.2),
    "KNE": ("Leg", 0, 0.06, 0),
    "TIB": ("Leg", 0.05, 0.04, -0.2),
    "ANK": ("Foot", 0, 0.045, 0),
    "HEE": ("Foot", -0.07, 0, -0.04),
    "MT5": ("Foot", 0.12, 0.05, -0.055),
    "TOE": ("ToeBase", 0, 0, 0),
    "SHO": ("Spine", 0, 0.18, 0.285),
    "ELB": ("ForeArm", 0, 0, 0.02),
    "WRA": ("Hand", 0.03, 0, 0),
    "WRB": ("Hand", -0.03, 0, 0),
    "FIN": ("HandMiddle1", 0, 0, 0.01),
}


def markers(fps=50):
    """Return Plug-in Gait's labels, and those markers' (T, M, 3) paths in millimetres."""
    person = actor(fps)
    (positions, turns), paths = person.world(), {}
    for side, sign in (("Left", 1), ("Right", -1)):
        for label, (name, x, y, z) in _LEFT_MARKERS.items():
            bone = person.names.index(name if name in person.names else side + name)
            paths[side[0] + label] = positions[:, bone] + turns[bone].apply([x, sign * y, z])
    return list(paths), 1000 * np.stack(list(paths.values()), axis=1)


def trc_text(labels, positions, fps=50):
    lines = [
        "PathFileType\t4\t(X/Y/Z)\twalk.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{fps}\t{fps}\t{len(positions)}\t{len(labels)}\tmm",
        "Frame#\tTime\t" + "\t\t\t".join(labels),
        "\t\t" + "\t".join(f"{axis}{n + 1}" for n in range(len(labels)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(positions):
        cells = words([frame / fps, *row.ravel()]).replace("nan", "").replace(" ", "\t")
        lines.append(f"{frame + 1}\t{cells}")
    return "\n".join([*lines, ""])


def write_c3d(path, labels, positions, fps=50):
    import ezc3d

    file = ezc3d.c3d()
    for key, value in {"RATE": [fps], "LABELS": labels, "UNITS": ["mm"]}.items():
        file["parameters"]["POINT"][key]["value"] = value
    file["data"]["points"] = np.concatenate([positions.T, np.ones_like(positions.T[:1])])
    file.write(str(path))
    return path


SMPL_PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21]
SMPL_JOINTS = [
    *("pelvis", "l_hip", "r_hip", "spine", "l_knee", "r_knee", "", "l_ankle", "r_ankle", ""),
    *("l_toe", "r_toe", "neck", "", "", "head", "l_shoulder", "r_shoulder", "l_elbow", "r_elbow"),
    *("l_wrist", "r_wrist", "l_hand", "r_hand"),
]
TO_SMPL = Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]])  # x left, y up, z ahead


def smpl_rest_joints():
    """The walker's T-pose, as the (24, 3) joints of a SMPL model."""
    still = replace(actor(), turns=[Rotation.identity(1)] * len(JOINTS), root=np.zeros((1, 3)))
    rest = TO_SMPL.apply(still.world()[0][0])
    return rest[[JOINTS.index(joint or "spine") for joint in SMPL_JOINTS]]


def amass_fields(joints=52, fps=50):
    """The walk as AMASS stores it, with Z up."""
    person = actor(fps)
    poses = np.zeros((len(person.root), joints, 3))
    for index, joint in enumerate(SMPL_JOINTS[:22]):
        if joint:
            turn = person.turns[JOINTS.index(joint)] * TO_SMPL.inv()
            if "shoulder" in joint:  # the walker's hang from its neck
                turn = person.turns[JOINTS.index("neck")] * turn
            poses[:, index] = (TO_SMPL * turn if index else turn).as_rotvec()
    return {
        "poses": poses.reshape(len(poses), -1),
        "trans": person.root,
        "betas": np.zeros(10),
        "gender": "female",
        "mocap_framerate": fps,
    }
