"""Give each robot's physics only the boxes that it could touch.

MuJoCo searches the whole terrain for every link in every step, which on a training ground is a
quarter of its work. So the scene holds a few slots, and each robot fills them with its nearest
boxes. The contacts stay the same.
"""

import numpy as np
from mjbatch import Batch
from scipy.spatial.transform import Rotation

from mocap2e1.terrain import Solid, Terrain
from mocap2e1.units import Floats

_STALE = 0.15  # m that a robot may move before it looks again
_REACH = 1.3 + _STALE  # m from the base: the body, and what it can travel in a control step
_WORTHWHILE = 4  # boxes for each slot


class NearbyBoxes:
    """`stand_in` is the terrain to compile: the slots, each as large as all boxes, and the rest."""

    def __init__(self, terrain: Terrain, size: int) -> None:
        boxes = Terrain(tuple(solid for solid in terrain.solids if solid.box))
        self._outlines = boxes.packed.bounds[..., :2]
        crowds = [np.sum(self._gaps(*outline) < 2 * _REACH) for outline in self._outlines]
        slots = int(max(crowds, default=0))
        self._slots = slots if slots * _WORTHWHILE <= len(boxes.solids) else 0
        self._looked_from = np.full((size, 2), np.inf)
        self.stand_in = terrain
        if self._slots:
            others = tuple(solid for solid in terrain.solids if not solid.box)
            self.stand_in = Terrain((_around(boxes),) * slots + others)
            self._fields = _geom_fields(boxes)

    def fill(self, batch: Batch, places: Floats) -> None:
        """Fill the slots, which follow the floor, for robots at (N, 2) places."""
        moved = np.flatnonzero(np.abs(places - self._looked_from).max(axis=1) > _STALE)
        if self._slots and len(moved):
            self._looked_from[moved] = eyes = places[moved]
            gaps = self._gaps(eyes[:, None], eyes[:, None])
            nearest = np.sort(gaps.argpartition(self._slots)[:, : self._slots])
            for name, values in self._fields.items():
                batch.expand(name)[moved, 1 : 1 + self._slots] = values[nearest]

    def _gaps(self, lowest: Floats, highest: Floats) -> Floats:
        """Return how far a rectangle is from each box, along x or y."""
        gaps = np.maximum(self._outlines[:, 0] - highest, lowest - self._outlines[:, 1])
        return np.maximum(gaps[..., 0], gaps[..., 1])


def _around(terrain: Terrain) -> Solid:
    corners = terrain.packed.bounds.reshape(-1, 3)
    lowest, highest = corners.min(axis=0), corners.max(axis=0)
    return Solid.block((lowest + highest)[:2] / 2, (*(highest - lowest)[:2], highest[2]))


def _geom_fields(terrain: Terrain) -> dict[str, np.ndarray]:
    """Return MuJoCo's description of each box."""
    boxes = [solid.box for solid in terrain.solids if solid.box]
    sizes = np.array([box.half_size for box in boxes])
    return {
        "geom_pos": np.array([box.center for box in boxes]),
        "geom_quat": Rotation.from_matrix([box.axes for box in boxes]).as_quat(scalar_first=True),
        "geom_size": sizes,
        "geom_rbound": np.linalg.norm(sizes, axis=1),
        "geom_aabb": np.hstack([0 * sizes, sizes]),
        "geom_sameframe": np.zeros(len(boxes), np.uint8),
    }
