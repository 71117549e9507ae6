import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.mocap import synthetic
from mocap2e1.retarget import RefitError, retarget
from mocap2e1.retarget.refit.hips import leap_to, smoothest_between
from mocap2e1.retarget.refit.warp import find_warp
from mocap2e1.robot import e1
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.terrain.classes import classify, largest_step


def size_of(terrain):
    (solid,) = terrain.solids
    return 2 * solid.box.half_size


@pytest.mark.parametrize("height", [0.1, 0.3, 0.4])
def test_contacts_move_with_the_top(box_crossing, fit, assert_clean, height):
    fitted = fit(*box_crossing, obstacle_height=height)
    assert_clean(fitted, limb_degrees=12)
    assert size_of(fitted.terrain)[2] == pytest.approx(height)
    assert np.ptp(fitted.motion.qpos[:, 2]) > 0.7 * height


@pytest.mark.parametrize("depth", [0.55, 0.9])
def test_steps_stretch_with_the_depth(box_crossing, fit, assert_clean, depth):
    plain, fitted = fit(*box_crossing), fit(*box_crossing, obstacle_depth=depth)
    assert_clean(fitted, limb_degrees=12)
    assert size_of(fitted.terrain) == pytest.approx([depth, *size_of(plain.terrain)[1:]], abs=0.004)
    further = fitted.motion.qpos[-1, 0] - plain.motion.qpos[-1, 0]
    assert further == pytest.approx(depth - size_of(plain.terrain)[0], abs=0.01)


def test_its_own_height_changes_little(box_crossing, fit):
    plain = fit(*box_crossing)
    same = fit(*box_crossing, obstacle_height=0.3 * plain.scale)
    assert np.abs(same.motion.qpos - plain.motion.qpos).max() < 0.03


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"obstacle_height": 1.0}, r"out of reach: at \d\.\d s .* with no hands .* m less"),
        ({"obstacle_height": 1e6}, "out of reach"),
        ({"obstacle_height": -1.0}, "at least 0.03 m high"),
        ({"obstacle_height": float("nan")}, "at least 0.03 m high"),
        ({"obstacle_depth": 3.0}, r"depth is out of reach: at \d\.\d s .* one step would change"),
        ({"obstacle_depth": 0.05}, "the length of the E1's foot"),
    ],
)
def test_what_is_out_of_reach_is_refused_with_the_reason(box_crossing, fit, options, reason):
    with pytest.raises(RefitError, match=reason):
        fit(*box_crossing, **options)


def test_a_flat_walk_has_nothing_to_refit(fit):
    with pytest.raises(RefitError, match="crosses no obstacle"):
        fit(synthetic.walk(), obstacle_height=0.4)


@pytest.mark.parametrize(("height", "name"), [(0.35, "low"), (0.6, "mid"), (1.05, "high")])
def test_one_climb_covers_three_classes(holosoma, assert_clean, height, name):
    fitted = retarget(*holosoma(1, 1.5, 10), e1(), obstacle_height=height, obstacle_depth=1.0)
    assert_clean(fitted, limb_degrees=14)
    assert classify(fitted.terrain, fitted.motion.qpos[:, :3]) == name
    (box,) = fitted.terrain.solids  # the low box that it started on has become the floor
    assert box.vertices[:, 2].max() == pytest.approx(height)


@pytest.mark.parametrize("height", [0.6, 0.8])
def test_a_refitted_motion_can_be_refitted_again(holosoma, assert_clean, height):
    high = retarget(*holosoma(1, 1.5, 10), e1(), obstacle_height=1.0, obstacle_depth=1.0)
    assert high.natural_height == pytest.approx(0.77 * high.scale, abs=0.01)
    again = retarget(high.human, high.contacts, high.terrain, e1(), obstacle_height=height)
    assert_clean(again, limb_degrees=14)
    assert again.scale == pytest.approx(1, abs=1e-3)
    assert size_of(again.terrain)[2] == pytest.approx(height)
    assert np.abs(again.motion.qpos[-1, :2] - high.motion.qpos[-1, :2]).max() < 0.02


def test_a_climb_has_a_highest_obstacle(holosoma):
    with pytest.raises(RefitError, match="even with hands on the obstacle"):
        retarget(*holosoma(1, 1.5, 10), e1(), obstacle_height=1.4)


@given(
    yaw=st.floats(-3, 3),
    slant=st.floats(-0.4, 0.4),
    height=st.floats(0.1, 1),
    depth=st.floats(0.3, 2),
)
def test_the_warp_gives_a_turned_box_its_size(yaw, slant, height, depth):
    terrain = Terrain((Solid.block((1, 2), (0.8, 3, 0.4), yaw),))
    way = np.array([np.cos(yaw + slant), np.sin(yaw + slant), 0])
    path = np.linspace(-2.5, 2.5, 200)[:, None] * way + [1, 2, 2]
    moved = find_warp(terrain, path, 0.0, height, depth).moved(terrain)
    assert largest_step(moved, path) == pytest.approx(height)
    along = moved.solids[0].vertices @ [np.cos(yaw), np.sin(yaw), 0]
    assert np.ptp(along) == pytest.approx(depth, abs=0.005)


def test_the_hips_crouch_before_a_leap():
    frames = np.arange(200)
    least = np.where(frames >= 100, 0.4, -np.inf)
    most = np.where(leap_to(least) < 0, 0.0, np.inf)
    path = smoothest_between(0.4 * (frames >= 100), least, most)
    assert np.all((path > least - 0.005) & (path < most + 0.005))
    assert path[:85].min() < -0.02
