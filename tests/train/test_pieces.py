from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mocap2e1.library import Library
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.train.edges import edges_between
from mocap2e1.train.insight import distances_by_class, landings
from mocap2e1.train.pieces import cut


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.floats(0.2, 1.1), st.floats(0.3, 2), st.floats(-0.5, 0.5))
def test_a_block_has_an_edge_up_and_one_down_that_face_its_sides(height, depth, yaw):
    terrain = Terrain((Solid.block((3, 0), (depth, 3, height), yaw),))
    up, down = edges_between(terrain, np.zeros(2), np.array([6, 0]))
    assert (up.rise, down.rise) == pytest.approx((height, -height))
    assert (up.heading, down.heading) == pytest.approx((yaw, yaw), abs=1e-6)
    assert down.x - up.x == pytest.approx(depth / np.cos(yaw), abs=0.005)
    assert up.left + up.right == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize("name", ["low-0.35", "mid-0.60", "high-1.05", "high-platform"])
@pytest.mark.parametrize("refined", [True, False])
def test_a_crossing_is_cut_into_two_moves_that_face_their_edges(name, refined):
    entry = Library.open("starter").load(name)
    up, down = cut(entry if refined else replace(entry, refined=None))
    assert (up.move.edge.rise, down.move.edge.rise) == pytest.approx((entry.height, -entry.height))
    for piece in (up, down):
        move, x = piece.move, piece.motion.qpos[:, 0]
        assert move.launch < move.liftoff < move.touchdown < move.finish <= move.end < len(x)
        assert -0.6 < x[move.launch] < 0 < x[move.finish] and abs(piece.motion.qpos[0, 6]) < 0.1
        levels = piece.terrain.height([(-0.01, 0), (0.01, 0)])
        assert levels == pytest.approx((move.edge.before, move.edge.after))


def test_a_walk_stays_whole(entries):
    (piece,) = cut(entries[0])
    assert piece.move is None and piece.motion is entries[0].motion


def test_a_slowed_crossing_is_nearest_to_its_own_class():
    entries = [Library.open("starter").load(name) for name in ("low-0.35", "high-0.95")]
    for name, frame in (("low-0.45", 135), ("high-1.05", 150)):
        slowed = Library.open("starter").load(name).refined[(np.arange(500) / 1.3).astype(int)]
        there = {k: v[int(1.3 * frame)] for k, v in distances_by_class(slowed, entries).items()}
        assert min(there, key=there.get) == name.partition("-")[0]
        assert min(there.values()) < 0.5 * max(there.values())


def test_landings_are_where_the_reference_puts_hands_and_knees(entries):
    up, _ = cut(entries[2])
    found = landings(entries[2].robot, up.terrain, up.motion)
    assert found["hands"][:, 0] == pytest.approx([0.3, 0.3], abs=0.07)
    assert np.sign(found["hands"][:, 1]).tolist() == [1, -1]
    assert found["knees"][:, ::2] == pytest.approx(np.full((2, 2), 0.05), abs=0.05)  # at the edge
