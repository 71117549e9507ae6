import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.terrain import Solid, Terrain
from mocap2e1.terrain.classes import classify, largest_step

PATH = np.linspace((-1, 0, 3), (5, 0, 3), 200)


def steps(*heights, tread=0.25, gap=0.0):
    """Blocks in a row along x. The last reaches beyond the path's end."""
    depths = [tread - gap] * (len(heights) - 1) + [9]
    blocks = [
        Solid.block((index * tread + depth / 2, 0), (depth, 1, height))
        for index, (depth, height) in enumerate(zip(depths, heights, strict=True))
        if height
    ]
    return Terrain(tuple(blocks))


def ramp(rise, run):
    side = [(0, 0), (run, 0), (run, rise)]
    return Terrain((Solid(np.array([(x, y, z) for x, z in side for y in (-1, 1)], float)),))


@pytest.mark.parametrize(
    ("height", "expected"),
    [(0, "flat"), (0.099, "flat"), (0.1, "low"), (0.499, "low"), (0.5, "mid"), (0.8, "high")],
)
def test_a_box_is_classed_by_its_height(height, expected):
    assert classify(steps(height), PATH) == expected
    assert largest_step(steps(height), PATH[::-1]) == pytest.approx(height)


@pytest.mark.parametrize(
    ("terrain", "expected"),
    [
        (steps(0.15, 0.3, 0.45), "stairs"),
        (steps(0.15, 0.3, 0.45, gap=0.05), "stairs"),
        (steps(0.15, 0.3), "low"),
        (steps(0.15, 0.3, 0.45, tread=1.2), "low"),
        (steps(0.2, 0.23, 0.4), "low"),
        (steps(0.45, 0.9), "low"),
        (steps(0.2, 0.4, 0.6, 0), "mid"),
        (ramp(1, 6), "slope"),
        (ramp(0.05, 6), "flat"),
        (ramp(0.6, 3), "mid"),
    ],
)
def test_the_largest_single_step_decides_unless_there_are_stairs_or_a_slope(terrain, expected):
    assert classify(terrain, PATH) == expected
    assert classify(terrain, PATH[::-1]) == expected


def test_only_what_the_path_crosses_counts():
    beside = Solid.block((1, 1), (1, 1, 0.9))
    roof = Solid(Solid.block((1, 0), (1, 1, 0.2)).vertices + np.array([0, 0, 4]))
    assert classify(Terrain((beside, roof)), PATH) == "flat"
    assert classify(steps(0.9), PATH[[0, 0]]) == "flat"


@given(st.floats(0.03, 1.5), st.floats(0, 7), st.integers(2, 300))
def test_the_step_depends_on_neither_heading_nor_sampling(height, yaw, samples):
    terrain = Terrain((Solid.block((0, 0), (0.3, 2, height), 0.4),))
    path = np.linspace(-2, 2, samples)[:, None] * (np.cos(yaw), np.sin(yaw))
    assert largest_step(terrain, path) == pytest.approx(height)


def test_a_descent_that_ends_against_the_wall_is_no_flat_motion():
    terrain = Terrain((Solid.block((0, 0), (1, 1, 0.6)),))
    assert classify(terrain, np.array([[0, 0, 1.38], [0.45, 0, 0.85], [0.56, 0, 0.78]])) == "mid"
