import numpy as np
import pytest

from mocap2e1.exchange import export_entry
from mocap2e1.library import Library
from mocap2e1.robot import e1
from mocap2e1.robot.names import FEET, TRUNK, link_ids
from mocap2e1.sim.state import State
from mocap2e1.train.rewards import velocity

STARTER = Library.open("starter")
RANGES = {"low": (0.35, 0.45), "mid": (0.55, 0.65), "high": (0.95, 1.05)}


@pytest.fixture(scope="module")
def entries():
    return [STARTER.load(name) for name in STARTER.names()]


@pytest.mark.parametrize("name", STARTER.names())
def test_every_entry_replays_in_stock_mujoco(name, replay, tmp_path):
    entry = STARTER.load(name)
    replay(export_entry(entry, "mujoco", tmp_path))
    assert entry.robot == e1()
    assert entry.measures["body_error"] <= 0.06 and entry.measures["robust"] >= 0.9
    assert not entry.refined.contact_force[:, link_ids(*TRUNK)].any()
    assert entry.source.credit or entry.source.name == "recipes/moves.py"


@pytest.mark.parametrize("terrain_class", RANGES)
def test_three_bands_span_each_class(entries, terrain_class):
    boxes = [e.terrain.solids[0].box for e in entries if e.terrain_class == terrain_class]
    sizes = [np.sort(2 * box.half_size[:2]).round(3).tolist() for box in boxes]
    heights = [2 * b.half_size[2] for b, size in zip(boxes, sizes, strict=True) if size == [0.5, 3]]
    assert heights == pytest.approx(np.linspace(*RANGES[terrain_class], 3))
    assert ([1, 1] in sizes) == (terrain_class == "high")


def test_each_crossing_walks_up_crosses_and_walks_on(entries):
    for entry in (entry for entry in entries if entry.terrain.solids):
        rollout, state = entry.refined, State.of(entry.robot, entry.refined)
        assert np.all(entry.terrain.signed_distance(rollout.qpos[[0, -1], :3]) > 0.7), entry.name
        assert rollout.link_pos[:, link_ids(*FEET), 2].min(axis=1).max() > entry.height
        assert velocity(state)[:25, 0].mean() > 0.4 and velocity(state)[-25:, 0].mean() > 0.4


def test_flat_entries_go_every_way(entries):
    flat = [State.of(e.robot, e.refined) for e in entries if e.terrain_class == "flat"]
    forward, left, turning = np.array([velocity(state).mean(0) for state in flat]).T
    assert forward.max() > 1.17 and forward.min() < -0.5 and np.abs(forward).min() < 0.02
    assert np.abs(left).max() > 0.2 and np.abs(turning).max() > 0.6
