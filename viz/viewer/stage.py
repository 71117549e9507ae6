"""The 3D scene in one browser tab."""

from contextlib import AbstractContextManager
from itertools import count

import numpy as np
import viser

from mocap2e1.units import Floats, Ints
from mocap2e1.viz import framing, overlays, palette
from mocap2e1.viz.figures import Figure
from mocap2e1.viz.palette import Color
from mocap2e1.viz.shapes import terrain_mesh
from mocap2e1.viz.take import HUMAN, Take
from mocap2e1.viz.viewer.exhibit import Exhibit
from mocap2e1.viz.viewer.player import Look

_LONG_LENS = 1.8  # from so much farther, actors in near and far lanes look the same size
_BEHIND = np.radians(-140)
_LABEL_ABOVE = 0.3  # m over the highest joint

_numbers = count()


def rehearse(take: Take) -> None:
    """Load the compiled code that a first frame needs, while the browser is still starting."""
    framing.side_by_side(take.path(take.actors[-1]), take.terrain, 1, take.height)
    for actor in take.actors:
        overlays.marks(take, actor, 0, Look().overlays)


class Stage:
    """Gives each actor a lane with a copy of the terrain, or puts all on one.

    To follow, it moves the world and not the camera, so the user can orbit while a motion plays.
    """

    def __init__(self, client: viser.ClientHandle) -> None:
        self._client, self._scene = client, client.scene
        self._puppets: dict[str, _Puppet] = {}
        self._lanes: dict[str, Floats] = {}  # of those who are shown
        self._world = self._scene.add_frame("/world", show_axes=False)
        self._terrain = _group(self._scene)
        self._scene.add_grid(
            "/world/floor",
            cell_color=palette.GRID,
            cell_thickness=0.6,
            section_color=palette.GRID,
            infinite_grid=True,
            fade_distance=12,
            fade_from="origin",
            shadow_opacity=0.22,
            position=(0, 0, -0.001),
        )

    def together(self) -> AbstractContextManager[None]:
        """Have all that is sent meanwhile, to the scene or the page, shown in one browser frame."""
        return self._client.atomic()

    def clear(self) -> None:
        self._world.visible = False

    def arrange(self, take: Take, frame: int, look: Look, *, chasing: bool) -> None:
        """Set the scene, and put the camera where it shows everyone, or else what lies ahead."""
        cast = look.cast(take.actors)
        path, apart = take.path(cast[-1]), len(cast) > 1 and not look.overlaid
        lanes, eye = framing.side_by_side(
            path, take.terrain, len(cast) if apart else 1, take.height
        )
        if chasing:
            eye = framing.eye_offset(path, take.terrain, 1.4 * take.height, _BEHIND)
        self._lanes = {actor: lanes[index * apart] for index, actor in enumerate(cast)}
        with self._client.atomic():
            self._world.visible = True
            self._lay_terrain(take, lanes)
            for actor, puppet in self._puppets.items():
                puppet.root.visible = actor in cast
            for actor, lane in self._lanes.items():
                puppet = self._puppet(actor, take.figure(actor))
                puppet.root.position, puppet.label.visible = lane, apart
                puppet.ghostly = look.overlaid and actor not in (HUMAN, cast[-1])
            self._world.position = -framing.target(path, take.clamp(cast[-1], frame))
            self._aim(eye, _LONG_LENS if apart else 1)

    def _aim(self, eye: Floats, reach: float) -> None:
        """viser drops a change to what the browser last reported, however old. So set it twice."""
        camera, fov = self._client.camera, 2 * np.arctan(np.tan(framing.FOV / 2) / reach)
        for off in (0.001, 0.0):
            camera.fov, camera.position, camera.look_at = fov + off, reach * eye + off, (off, 0, 0)

    def show(self, exhibit: Exhibit, frame: int, look: Look) -> None:
        """Pose everyone at a frame."""
        take, diagnoses, main = exhibit.take, exhibit.diagnoses, list(self._lanes)[-1]
        with self._client.atomic():
            for actor in self._lanes:
                puppet, own = self._puppets[actor], take.clamp(actor, frame)
                alarmed = actor in diagnoses and "limits" in look.overlays
                pos, quat = take.pose(actor, own)
                puppet.pose(pos, quat, diagnoses[actor].levels[own] if alarmed else None)
                puppet.label.position = (*pos[0, :2], pos[:, 2].max() + _LABEL_ABOVE)
                marked = look.overlays if actor == main or not look.overlaid else ()
                puppet.mark(overlays.marks(take, actor, own, marked))
            if look.following:
                self._world.position = -framing.target(take.path(main), take.clamp(main, frame))

    def _puppet(self, actor: str, figure: Figure) -> "_Puppet":
        old = self._puppets.get(actor)
        if old and old.figure is not figure:
            self._puppets.pop(actor).root.remove()
        if actor not in self._puppets:
            self._puppets[actor] = _Puppet(self._scene, actor, figure)
        return self._puppets[actor]

    def _lay_terrain(self, take: Take, lanes: Floats) -> None:
        self._terrain.remove()
        self._terrain = _group(self._scene)
        mesh = terrain_mesh(take.terrain)
        for index, lane in enumerate(lanes if take.terrain.solids else ()):
            name, color = f"{self._terrain.name}/{index}", palette.OBSTACLE
            self._scene.add_mesh_simple(
                name, mesh.vertices, mesh.triangles, color=color, position=lane
            )


def _group(scene: viser.SceneApi) -> viser.FrameHandle:
    """Add a frame under a new name: the browser would keep the pose that an old name had."""
    return scene.add_frame(f"/world/{next(_numbers)}", show_axes=False)


class _Puppet:
    """A figure in the scene: a frame for each part, and in it a mesh for each of its colours."""

    def __init__(self, scene: viser.SceneApi, actor: str, figure: Figure) -> None:
        self.figure, self.ghostly = figure, False
        self.root = _group(scene)
        self.label = scene.add_label(f"{self.root.name}/label", actor, anchor="bottom-center")
        self._marks = scene.add_line_segments(
            f"{self.root.name}/marks",
            np.zeros((1, 2, 3)),
            palette.INK,
            thickness=overlays.THICKNESS,
        )
        self._frames: list[viser.FrameHandle] = []
        self._meshes: list[tuple[int, Color, viser.MeshHandle]] = []
        self._painted: object = None
        for index, part in enumerate(figure.parts):
            self._frames.append(scene.add_frame(f"{self.root.name}/{index}", show_axes=False))
            for color, (vertices, triangles) in part.by_color.items():
                name = f"{self._frames[-1].name}/{len(self._meshes)}"
                mesh = scene.add_mesh_simple(
                    name, vertices, triangles, color=color, receive_shadow=False
                )
                self._meshes.append((index, color, mesh))

    def pose(self, pos: Floats, quat: Floats, levels: Ints | None) -> None:
        for frame, position, wxyz in zip(self._frames, pos, quat, strict=True):
            frame.position, frame.wxyz = position, wxyz
        tints = [None] * len(pos) if levels is None else [palette.LEVELS[n] for n in levels]
        if self._painted != (tints, self.ghostly):
            self._painted = (tints, self.ghostly)
            for part, color, mesh in self._meshes:
                mesh.color = tints[part] or (palette.GHOST if self.ghostly else color)
                mesh.opacity, mesh.cast_shadow = (0.35, False) if self.ghostly else (None, True)

    def mark(self, marks: overlays.Marks) -> None:
        self._marks.visible = len(marks.segments) > 0
        if self._marks.visible:
            self._marks.points = marks.segments.astype(np.float32)
            linear = 255 * (marks.colors / 255) ** 2.2  # viser takes lines' colours for linear
            self._marks.colors = np.repeat(linear[:, None], 2, axis=1).astype(np.uint8)
