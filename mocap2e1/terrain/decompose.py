"""Cut a triangle mesh exactly into convex solids.

Each connected part is split along the planes of its own faces until no face crosses a piece. A
piece is solid if the mesh covers it from above, so a missing underside does no harm.
"""

from collections.abc import Iterator

import numpy as np

from mocap2e1.terrain.solid import Solid
from mocap2e1.units import Floats, Ints

MAX_SOLIDS = 300
MAX_FACETS = 1000  # of one connected part, counting those that face alike as one

FLOOR_TOLERANCE = 0.03
"""Faces that rise no higher than this, in metres, are the floor."""

_TOO_MANY = f"the terrain takes more than {MAX_SOLIDS} convex solids"
_SHALLOWEST_PIT = 0.05  # m
_EPSILON = 5e-4  # m; files round their coordinates


class ShapeError(ValueError):
    """The mesh has a shape that cannot become solids. The message is the cause."""


def convex_solids(triangles: Floats) -> list[Solid]:
    """Return convex solids that together fill what (F, 3, 3) triangles enclose above the floor."""
    raised = triangles[..., 2].max(axis=1) > FLOOR_TOLERANCE
    triangles = triangles[raised & (np.linalg.norm(_area_vectors(triangles), axis=1) > 1e-10)]
    solids: list[Solid] = []
    for vertices, faces in _connected_parts(triangles):
        for solid in _decompose(vertices, faces):
            solids.append(_squared(solid))
            if len(solids) > MAX_SOLIDS:
                raise ShapeError(_TOO_MANY)
    return solids


def find_pit(triangles: Floats) -> Floats | None:
    """Return a point of open ground below the floor, if (F, 3, 3) triangles have any."""
    areas = np.abs(_area_vectors(triangles)[:, 2]) * (
        triangles[..., 2].max(axis=1) < -_SHALLOWEST_PIT
    )
    for face in np.argsort(-areas)[: min(np.count_nonzero(areas > 1e-3), 20)]:
        middle = triangles[face].mean(axis=0)
        if not len(_faces_above(middle + np.array([0, 0, 2 * _EPSILON]), triangles)):
            return middle
    return None


def _connected_parts(triangles: Floats) -> Iterator[tuple[Floats, Ints]]:
    """Weld corners that coincide, and yield the vertices and faces of each connected part."""
    from scipy.spatial import KDTree

    if not len(triangles):
        return
    corners, corner_of = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    gaps, nearest = KDTree(corners).query(corners, k=8, distance_upper_bound=_EPSILON)
    close = np.isfinite(gaps)
    welded = _components(np.nonzero(close)[0], nearest[close])
    vertices = corners[np.unique(welded, return_index=True)[1]]
    faces = welded[corner_of.reshape(-1, 3)]
    part_of = _components(faces[:, :2].ravel(), faces[:, 1:].ravel())[faces[:, 0]]
    for part in np.unique(part_of):
        used, local = np.unique(faces[part_of == part], return_inverse=True)
        yield vertices[used], local.reshape(-1, 3)


def _components(first: Ints, second: Ints) -> Ints:
    """Label the nodes of a graph, given the two ends of each edge."""
    from scipy.sparse import coo_array, csgraph

    size = max(first.max(), second.max()) + 1
    graph = coo_array((np.ones(len(first)), (first, second)), (size, size))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1])


def _decompose(vertices: Floats, faces: Ints) -> Iterator[Solid]:
    """Yield the convex pieces of one connected part."""
    if _count_directions(vertices[faces]) > MAX_FACETS:
        raise ShapeError(f"a curved or rough part has more than {MAX_FACETS} facets")
    faces, oriented, is_sheet = _inspect(vertices, faces)
    triangles = vertices[faces]
    grounded = vertices[(vertices[:, 2] > 0) & (is_sheet | (vertices[:, 2] <= FLOOR_TOLERANCE))]
    whole = _hull(np.concatenate([vertices, grounded * (1, 1, 0)]))
    if whole is None:
        x, y, _ = vertices.mean(axis=0)
        raise ShapeError(f"the surface at x = {x:.2f}, y = {y:.2f} m has no thickness")
    middles = np.array_split(triangles.mean(axis=1), len(triangles) // 1000 + 1)
    depths = [(chunk @ whole.planes[:, :3].T + whole.planes[:, 3]).max(axis=1) for chunk in middles]
    inner = triangles[np.concatenate(depths) < -_EPSILON]
    if not len(inner):
        yield whole
        return
    if _count_directions(inner) > MAX_SOLIDS:
        raise ShapeError(_TOO_MANY)
    for piece in _split(whole, inner):
        if _is_covered(piece.vertices.mean(axis=0), triangles, oriented):
            yield piece


def _inspect(vertices: Floats, faces: Ints) -> tuple[Ints, bool, bool]:
    """Return the faces without their backs, whether they wind alike, and whether they are a sheet.

    A sheet is open above the floor, like a ramp of one quad. It is filled down to the floor.
    """
    _, first, copies = np.unique(np.sort(faces), axis=0, return_index=True, return_counts=True)
    if copies.min() > 1:
        faces = faces[first]
    ends = np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2)
    edges, which, uses = np.unique(np.sort(ends), axis=0, return_inverse=True, return_counts=True)
    balance = np.bincount(which.ravel(), np.sign(ends[:, 0] - ends[:, 1]))
    rim = vertices[edges[uses % 2 == 1].ravel()]
    hole = _hull(rim) is None and _hull(vertices) is not None  # one flat face is missing
    return faces, not balance[uses % 2 == 0].any(), len(rim) > 0 and not hole


def _split(whole: Solid, inner: Floats) -> Iterator[Solid]:
    """Yield the pieces left by cutting a solid along the triangles inside it, largest first."""
    pending = [(whole, inner)]
    for _ in range(6 * MAX_SOLIDS):
        if not pending:
            return
        piece, triangles = pending.pop()
        areas = _area_vectors(triangles)
        sizes = np.linalg.norm(areas, axis=1)
        if sizes.max(initial=0) < _EPSILON**2:
            yield piece
            continue
        normal, point = areas[sizes.argmax()] / sizes.max(), triangles[sizes.argmax(), 0]
        for side in (normal, -normal):
            kept = piece.vertices[(piece.vertices - point) @ side > -_EPSILON]
            cut = _clip(piece.vertices[piece.triangles], point, side).reshape(-1, 3)
            if half := _hull(np.concatenate([kept, cut])):
                pending.append((half, _clip(triangles, point, side)))
    raise ShapeError(_TOO_MANY)


def _clip(triangles: Floats, point: Floats, normal: Floats) -> Floats:
    """Return, as triangles, the parts of (F, 3, 3) triangles that lie in front of a plane."""
    ahead = (triangles - point) @ normal
    ahead[np.abs(ahead) < _EPSILON] = 0
    crossing = (ahead.max(axis=1) > 0) & (ahead.min(axis=1) < 0)
    order = np.argsort(-ahead[crossing], axis=1)
    a, b, c = np.take_along_axis(triangles[crossing], order[..., None], 1).transpose(1, 0, 2)
    da, db, dc = np.take_along_axis(ahead[crossing], order, 1).T[..., None]
    two_ahead = db > 0
    on_ac = a + (c - a) * da / (da - dc)
    on_ab = a + (b - a) * da / (da - np.minimum(db, 0))  # b itself where it is ahead
    on_bc = b + (c - b) * db / (np.maximum(db, 0) - dc)
    return np.concatenate(
        [
            triangles[(ahead.max(axis=1) > 0) & ~crossing],
            np.stack([a, on_ab, on_ac], axis=1),
            np.stack([b, on_bc, on_ac], axis=1)[two_ahead[:, 0]],
        ]
    )


def _is_covered(point: Floats, triangles: Floats, oriented: bool) -> bool:
    """Tell whether a point is inside, by the faces that a ray straight up passes through."""
    crossed = _faces_above(point, triangles)
    return bool(crossed.sum() if oriented else len(crossed) % 2)


def _faces_above(point: Floats, triangles: Floats) -> Ints:
    """Return 1 for each face straight above a point that winds anticlockwise, and -1 for others."""
    corners = triangles - (point + np.array([1.3e-5, 2.9e-5, 0]))  # off the faces' diagonals
    shares = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])[..., 2]
    facing = (shares > 0).all(axis=1).astype(int) - (shares < 0).all(axis=1)
    return facing[facing * np.sum(shares * corners[..., 2], axis=1) > 0]


def _hull(points: Floats) -> Solid | None:
    """Return the hull of some points, on its corners alone; None if it is flat or underground."""
    from scipy.spatial import ConvexHull, QhullError

    if len(points) < 4 or points[:, 2].max() < _EPSILON:
        return None
    centred = points - points.mean(axis=0)
    if np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1][:, 0]) < 2 * _EPSILON:
        return None
    try:  # merging facets within the tolerance leaves out the points along an edge or face
        hull = ConvexHull(centred, qhull_options=f"Qt C-{_EPSILON / 5}")
    except QhullError:  # a sliver has too few facets to merge
        hull = ConvexHull(centred, qhull_options="QJ")
    return Solid(points[hull.vertices])


def _squared(solid: Solid) -> Solid:
    """Return an exact block for an upright box whose corners were rounded."""
    if len(solid.vertices) != 8:
        return solid
    places, heights = solid.vertices[:, :2] @ (1, 1j), solid.vertices[:, 2]
    offsets = places - places[0]
    for heading in offsets[np.abs(offsets) > 0.01]:
        local = offsets * abs(heading) / heading
        middle, size = places.mean(), (np.ptp(local.real), np.ptp(local.imag), np.ptp(heights))
        block = Solid.block((middle.real, middle.imag), size, float(np.angle(heading)))
        corners = block.vertices + np.array([0, 0, heights.min()])
        if np.abs(corners[:, None] - solid.vertices).max(axis=2).min(axis=1).max() < 4 * _EPSILON:
            return Solid(corners)
    return solid


def _count_directions(triangles: Floats) -> int:
    areas = _area_vectors(triangles)
    normals = areas / (np.linalg.norm(areas, axis=1, keepdims=True) + 1e-20)
    return len(np.unique(np.round(100 * normals) @ (1, 1e3, 1e6)))


def _area_vectors(triangles: Floats) -> Floats:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
