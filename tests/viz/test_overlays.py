from dataclasses import replace

import numpy as np
import pytest

from mocap2e1.motion import Motion
from mocap2e1.robot import e1
from mocap2e1.terrain import Solid, Terrain
from mocap2e1.viz import overlays, palette
from mocap2e1.viz.take import Take

BOX = Terrain((Solid.block((1, 0), (0.55, 2, 0.4)),))


def colored(marks, color):
    return marks.segments[(marks.colors == color).all(axis=1)]


def test_each_foot_gets_a_ring_and_an_arrow_of_its_force(wave):
    marks = overlays.marks(Take.of_entry(wave), "refined", 0, ["contacts"])
    left, right = colored(marks, palette.LEFT), colored(marks, palette.RIGHT)
    assert left[..., 1].mean() > 0 > right[..., 1].mean()
    assert np.abs(left[..., 2]).max() < 0.01
    assert colored(marks, palette.FORCE)[..., 2].max() == pytest.approx(0.25, abs=0.01)


def test_a_robot_in_the_air_gets_no_ring(standing):
    take = Take(e1(), Terrain(), {"E1": Motion(standing).shifted(np.array([0, 0, 0.05]))})
    assert len(overlays.marks(take, "E1", 0, ["contacts"]).segments) == 0


def test_the_scans_pins_stand_on_the_terrain(standing):
    standing[:, 3:7] = np.cos(0.3), 0, 0, np.sin(0.3)
    feet = overlays.marks(Take(e1(), BOX, {"E1": Motion(standing)}), "E1", 0, ["scan"]).segments[
        :, 0
    ]
    assert len(feet) == 231
    assert np.allclose(feet[:, 2], BOX.height(feet[:, :2]), atol=0.005)
    assert feet[:, 2].max() > 0.4


def test_a_trail_rises_with_the_hand(wave):
    marks = overlays.marks(Take.of_entry(wave), "retargeted", 100, ["trails"])
    lengths = np.linalg.norm(np.diff(marks.segments, axis=1)[:, 0], axis=1)
    moving = marks.segments[lengths > 1e-6]
    assert len(moving) == 40
    assert (moving[:, 1, 2] > moving[:, 0, 2]).all()


def test_a_box_shows_nearer_than_the_floor_in_the_depth_picture(wave):
    take = Take.of_entry(wave)
    bare, boxed = (
        overlays.depth_picture(t, "refined", 0) for t in (take, replace(take, terrain=BOX))
    )
    assert boxed[4:12, :, 1].mean() > bare[4:12, :, 1].mean() + 10  # greener is nearer
