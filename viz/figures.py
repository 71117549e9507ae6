"""How the E1 and the human look. Nothing here touches physics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.human import JOINTS, PARENTS
from mocap2e1.robot.description import Link, Robot, Shape, VisualMesh, rpy_to_quat
from mocap2e1.units import Floats, Vec3
from mocap2e1.viz.palette import FRAME, HUMAN, LIGHT, SHELL, VISOR, Color
from mocap2e1.viz.shapes import Mesh, faceted, merge, rotation_matrices, rounded

BONES = np.array([(JOINTS.index(p), JOINTS.index(j)) for j, p in PARENTS.items() if p])
"""(B, 2) ends of the human's bones, as indices into `JOINTS`."""

_FRAME_SHAPES = ("motor", "bracket", "waist", "shoulder")


@dataclass(frozen=True, eq=False)
class Figure:
    """Rigid parts that move with frames of their own: a robot's links, or a person's bones."""

    parts: tuple[Mesh, ...]

    def posed(self, pos: Floats, quat: Floats, tints: Sequence[Color | None] = ()) -> Mesh:
        """Return one mesh of all the parts, at their (P, 3) positions and (P, 4) rotations."""
        placed = map(Mesh.placed, self.parts, pos, rotation_matrices(quat))
        return merge(m.painted(tint) if tint else m for m, tint in zip_longest(placed, tints))


@cache
def robot_figure(robot: Robot) -> Figure:
    """Return a part per link: the user's meshes if they are here, else its hull, dressed up."""
    return Figure(tuple(merge(_link_meshes(link)) for link in robot.links))


def human_figure(positions: Floats) -> Figure:
    """Return a part per bone, along z, sized to (T, J, 3) joint positions."""
    sample = positions[:: max(1, len(positions) // 50)]
    lengths = np.median(np.linalg.norm(np.diff(sample[:, BONES], axis=2)[:, :, 0], axis=2), axis=0)
    unit = lengths.sum() / 250  # a bone's radius
    parts = []
    for length, (_, joint) in zip(lengths, BONES, strict=True):
        ball = unit * (4.2 if JOINTS[joint] == "head" else 1.5)
        bone = rounded((unit, unit, length / 2 + unit), unit, unit, HUMAN)
        end = rounded((ball, ball, ball), ball, ball, HUMAN)
        parts.append(merge([bone.placed((0, 0, length / 2)), end.placed((0, 0, length))]))
    return Figure(tuple(parts))


def bone_frames(positions: Floats) -> tuple[Floats, Floats]:
    """Return the (..., B, 3) origins and (..., B, 4) rotations of `human_figure`'s parts."""
    start = positions[..., BONES[:, 0], :]
    along = positions[..., BONES[:, 1], :] - start
    x, y, z = np.moveaxis(along, -1, 0)
    quat = np.stack([np.linalg.norm(along, axis=-1) + z, -y, x, 0 * z], axis=-1)
    quat[np.linalg.norm(quat, axis=-1) < 1e-9] = (0, 1, 0, 0)  # straight down, or of no length
    return start, quat / np.linalg.norm(quat, axis=-1, keepdims=True)


def _link_meshes(link: Link) -> Iterator[Mesh]:
    if link.meshes and all(Path(mesh.file).is_file() for mesh in link.meshes):
        yield from (_place(_read_mesh(mesh), mesh.position, mesh.rpy) for mesh in link.meshes)
        return
    for shape in link.hull:
        yield _place(merge(_dressed(shape)), shape.position, shape.rpy)
    if link.joint and not link.hull:
        yield _ball(0.03, FRAME)


def _dressed(shape: Shape) -> list[Mesh]:
    """Return meshes for a hull shape, in its frame. Soles, hands and knees keep their true size."""
    part = shape.name.removeprefix("l_").removeprefix("r_")
    color = FRAME if part.endswith(_FRAME_SHAPES) else SHELL
    x, y, z = (*shape.size, 0.0, 0.0)[:3]
    match shape.kind, part:
        case "box", "torso":  # this box also encloses the head, and reaches down over the waist
            return [
                rounded((x, y * 1.16, 0.125), 0.05, 0.04, SHELL, taper=0.74).placed((0, 0, -0.035)),
                rounded((0.052, 0.062, 0.04), 0.04, 0.015, FRAME).placed((0, 0, -0.175)),
                rounded((0.028, 0.028, 0.04), 0.028, 0.005, FRAME).placed((0, 0, 0.11)),
                rounded((0.012, 0.04, 0.016), 0.01, 0.01, VISOR).placed((x - 0.012, 0, 0.02)),
                rounded((0.004, 0.024, 0.004), 0.003, 0.003, LIGHT).placed((x - 0.002, 0, 0.02)),
            ]
        case "sphere", "head":
            return [
                rounded((x * 0.92, x * 0.84, x), x * 0.78, x * 0.74, SHELL),
                rounded((0.05, 0.066, 0.032), 0.05, 0.012, VISOR).placed((x - 0.05, 0, 0.006)),
                *(_ball(0.009, LIGHT).placed((x - 0.005, side, 0.008)) for side in (-0.022, 0.022)),
            ]
        case "box", "foot":
            upper = rounded((x * 0.62, y * 0.94, 0.017), y * 0.9, 0.015, SHELL)
            return [rounded((x, y, z), 0.014, 0.004, FRAME), upper.placed((-0.024, 0, z + 0.004))]
        case "box", "hand":
            return [rounded((x, y, z), y * 0.9, y * 0.85, FRAME)]
        case "capsule", "thigh" | "shin":
            top = x * (1.3 if part == "thigh" else 1.45)
            return [rounded((top, top * 0.92, y + 0.008), top * 0.85, 0.02, SHELL, taper=0.64)]
        case "sphere", "kneecap" | "elbow":
            hinge = [rounded((x, x, x * 0.95), x, 0.01, FRAME), _hub(x, x * 0.95)]
            return [_place(merge(hinge), (0, 0, 0), (np.pi / 2, 0, 0))]
        case "capsule", "forearm":  # its lower half lies along the wrist and the hand
            return [rounded((0.031, 0.031, 0.052), 0.028, 0.016, SHELL).placed((0.02, 0, 0.097))]
        case "box", _:
            return [rounded((x, y, z), min(x, y) * 0.7, min(x, y, z) * 0.6, color)]
        case "cylinder", _:
            return [rounded((x, x, y), x, min(0.008, y), color), _hub(x, y)]
        case _:  # a sphere is a capsule of no length
            return [rounded((x, x, x + y), x, x, color)]


def _hub(radius: float, half_length: float) -> Mesh:
    """Return the light caps at both ends of a motor."""
    return rounded((radius * 0.55, radius * 0.55, half_length + 0.002), radius * 0.55, 0.002, SHELL)


def _ball(radius: float, color: Color) -> Mesh:
    return rounded((radius, radius, radius), radius, radius, color)


def _place(mesh: Mesh, position: Vec3, rpy: Vec3) -> Mesh:
    return mesh.placed(position, rotation_matrices(rpy_to_quat(rpy)))


def _read_mesh(visual: VisualMesh) -> Mesh:
    import trimesh  # slow to import, and the built-in robot needs none

    try:
        mesh = trimesh.load_mesh(visual.file).apply_scale(visual.scale)
    except Exception as error:  # trimesh's readers raise whatever their parsers do
        raise FileError(visual.file, f"cannot read this mesh of the robot ({error})") from error
    return faceted(np.asarray(mesh.vertices), np.asarray(mesh.faces), SHELL)
