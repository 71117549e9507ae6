"""What a policy does on an obstacle: which reference it is like, and where it leans."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from mocap2e1.library import Entry
from mocap2e1.motion import Rollout
from mocap2e1.refine.body import MARKER_LINKS, BodyReader
from mocap2e1.robot import Robot
from mocap2e1.sim.state import State
from mocap2e1.terrain import Terrain
from mocap2e1.train.pieces import cut
from mocap2e1.train.support import LIMB_ENDS
from mocap2e1.units import FPS, Floats

_WINDOW = FPS  # frames of an episode that are compared at once


def distances_by_class(rollout: Rollout, entries: Sequence[Entry]) -> dict[str, Floats]:
    """Return, for each class and frame, the DTW distance in radians to that class's best ascent."""
    distances: dict[str, Floats] = {}
    for piece in (piece for entry in entries for piece in cut(entry)):
        if (move := piece.move) and move.edge.rise > 0:
            ascent = piece.motion.qpos[move.launch : move.finish, 7:]
            own, name = dtw_distances(rollout.qpos[:, 7:], ascent), piece.terrain_class
            distances[name] = np.minimum(own, distances.get(name, np.inf))
    return distances


def dtw_distances(angles: Floats, reference: Floats) -> Floats:
    """Return how far the second around each frame is from the likest stretch of a reference.

    It is the mean, along the best warping, of the joints' RMS difference. The reference may run
    at half to twice the pace.
    """
    costs = cdist(angles, reference) / np.sqrt(angles.shape[1])
    costs = np.pad(costs, [(_WINDOW // 2, _WINDOW // 2), (0, 0)], "edge")
    moved, held = costs[: len(angles)], np.full((len(angles), len(reference)), np.inf)
    for step in range(1, _WINDOW):
        best = np.pad(np.minimum(moved, held), [(0, 0), (2, 0)], constant_values=np.inf)
        here = costs[step : step + len(angles)]
        moved, held = here + np.minimum(best[:, 1:-1], best[:, :-2]), here + moved
    return np.minimum(moved, held).min(axis=1) / _WINDOW


def landings(robot: Robot, terrain: Terrain, rollout: Rollout) -> dict[str, Floats]:
    """Return where hands and knees first touched each obstacle.

    Rows hold the distance beyond its front, that to the left of the base, and that above its top.
    """
    state = State.of(robot, rollout)
    ends = BodyReader(robot, terrain).read(state).pos[:, LIMB_ENDS].numpy()
    touching = state.touching[:, MARKER_LINKS[LIMB_ENDS]].numpy() & (ends[..., 2] > 0.15)
    found: list[list[Floats]] = [[], []]
    for low, high in terrain.packed.bounds:
        here = touching & (low[0] - 0.15 < ends[..., 0]) & (ends[..., 0] < high[0])
        for limb in np.flatnonzero(here.any(axis=0)):
            frame = here[:, limb].argmax()
            found[limb // 2].append(ends[frame, limb] - [low[0], rollout.qpos[frame, 1], high[2]])
    return {
        name: np.reshape(rows, (-1, 3))
        for name, rows in zip(("hands", "knees"), found, strict=True)
    }
