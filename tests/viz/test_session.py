"""A tab's behaviour, with the browser left out."""

import re
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from html import unescape
from queue import Queue
from unittest.mock import MagicMock

import numpy as np
import pytest

from mocap2e1.exchange.mujoco import write_mujoco
from mocap2e1.library import Library
from mocap2e1.motion import Motion
from mocap2e1.train import Driver, TrainConfig, train
from mocap2e1.viz.catalog import Catalog
from mocap2e1.viz.viewer.page import CLOSE, Action
from mocap2e1.viz.viewer.session import Session


class Tab:
    """Stands in for `Page`: it keeps the regions, and returns from an action once that is shown."""

    def __init__(self):
        self.regions, self._inbox, self._turn = {}, Queue(), threading.Condition()
        self._waiting = False

    def show(self, region, html):
        self.regions[region] = html

    def post(self, action):
        self._inbox.put(action)

    def actions(self, wait):
        with self._turn:
            self._waiting = True
            self._turn.notify_all()
        action = self._inbox.get()
        self._waiting = False
        self._inbox.task_done()
        return [action]

    def do(self, name, value=""):
        self.post(Action(name, str(value)))
        self._inbox.join()
        self.until(lambda: "Checking" not in self.regions["details"])

    def until(self, holds):
        with self._turn:
            assert self._turn.wait_for(lambda: self._waiting and holds(), timeout=60)

    def text(self, region):
        return " ".join(unescape(re.sub("<[^>]*>", " ", self.regions[region])).split())

    @property
    def names(self):
        return [unescape(name) for name in re.findall("<b>(.*?)</b>", self.regions["items"])]

    @property
    def frame(self):
        return int(re.search(r'data-frame="(\d+)"', self.regions["clock"])[1])


@contextmanager
def opened(*paths):
    tab = Tab()
    thread = threading.Thread(target=Session(Catalog(paths), tab, MagicMock()).run, daemon=True)
    thread.start()
    try:
        tab.do("watched", "true")
        tab.do("seek", 0)
        yield tab
    finally:
        tab.post(CLOSE)
        thread.join()


@pytest.fixture
def tab(library):
    with opened(library.path) as tab:
        yield tab


def test_the_list_filters_and_sorts(tab):
    assert tab.names == ["a_wave", "b_crash", "c_broken"]
    tab.do("shelf.order", "skating")
    tab.do("shelf.descending")
    assert tab.names == ["b_crash", "a_wave", "c_broken"]
    assert "100%" in tab.text("items")
    for choice, value, names in [
        ("terrain_class", "flat", ["a_wave"]),
        ("status", "damaged", ["c_broken"]),
        ("search", " VAULT", ["b_crash"]),
    ]:
        tab.do(f"shelf.{choice}", value)
        assert tab.names == names
        tab.do(f"shelf.{choice}", "")


def test_a_long_list_is_in_pages_and_in_natural_order(library):
    for number in range(120):
        shutil.copytree(library.path / "a_wave", library.path / f"take_{number}")
    with opened(library.path) as tab:
        assert len(tab.names) == 100
        tab.do("shelf.page", 1)
        assert tab.names == [f"take_{number}" for number in range(97, 120)]


def test_steps_stop_at_the_ends(tab):
    tab.do("step", -1)
    assert tab.frame == 0
    tab.do("seek", 99)
    tab.do("step", 5)
    assert tab.frame == 100


def test_a_flagged_moment_is_one_action_away(tab):
    tab.do("beside", 1)
    assert "failed it falls" in tab.text("details")
    tab.do("moment", "0 refinement")
    assert tab.frame == 40
    tab.do("next-moment")
    assert 40 < tab.frame < 70  # in the box


def test_plots_show_the_joints_value_and_limits(tab, wave):
    tab.do("look.joint", 13)
    tab.do("seek", 50)
    assert tab.text("clock").startswith("1.00 / 2.00 s -1.00 -1.00 -1.00 -1.00 0.00")
    assert f"{-wave.robot.effort[13]:g} {wave.robot.effort[13]:g}" in tab.text("tracks")


def test_a_long_motion_shows_the_stretch_around_the_playhead(wave, tmp_path):
    long = Motion(np.tile(wave.retargeted.qpos[:1], (3001, 1)))
    write_mujoco(tmp_path / "episodes" / "long", wave.robot, wave.terrain, long)
    with opened(tmp_path / "episodes") as tab:
        tab.do("seek", 1500)
        spans = re.findall(r'data-first="(\d+)" data-last="(\d+)"', tab.regions["tracks"])
    assert spans == [("0", "3000"), ("1400", "2400")]


def test_every_edit_reaches_the_library_and_can_be_undone(tab, library):
    before = library.summary("a_wave")
    tab.do("curate.verdict", "reject")
    tab.do("curate.class", "mid")
    for mark, frame in (("cut-before", 25), ("cut-after", 75)):
        tab.do("seek", frame)
        tab.do(mark)
    tab.do("curate.trim")
    after = library.summary("a_wave")
    assert (after.verdict, after.terrain_class, after.frames) == ("reject", "mid", 51)
    assert after.source.start == pytest.approx(0.5)
    assert "/ 1.00 s" in tab.text("clock")
    for _ in range(3):
        tab.do("curate.undo")
    assert library.summary("a_wave") == before
    assert "/ 2.00 s" in tab.text("clock")


def test_next_follows_an_entry_that_its_verdict_has_filtered_out(library, wave):
    library.add(replace(wave.trimmed(0, 0.5), name="d_last"))
    with opened(library.path) as tab:
        tab.do("shelf.status", "undecided")
        tab.do("beside", 1)
        tab.do("curate.verdict", "keep")
        tab.do("beside", 1)
        assert tab.text("details").startswith("d_last")


def test_undo_and_trim_leave_another_writers_work_alone(tab, library):
    tab.do("curate.verdict", "keep")
    library.tag("b_crash", add=["theirs"])
    tab.do("curate.undo")
    assert "nothing was undone" in tab.text("notices")
    assert "theirs" in library.summary("b_crash").tags
    tab.do("seek", 10)
    tab.do("cut-before")
    library.trim("a_wave", 1.0)
    tab.do("curate.trim")
    assert "changed on disk" in tab.text("notices")
    assert library.summary("a_wave").frames == 51


def test_damage_shows_as_damage_and_the_rest_open(library):
    arrays = next((library.path / "a_wave").glob("*.npz"))
    arrays.write_bytes(arrays.read_bytes()[::-1])
    with opened(library.path) as tab:
        assert "has changed since it was written" in tab.text("notices")
        tab.do("beside", 1)
        tab.do("refresh")
        assert tab.text("items").count("damaged") == 2
        assert tab.text("notices") == ""
        assert "/ 2.00 s" in tab.text("clock")


def test_an_empty_library_says_so_and_fills_on_refresh(tmp_path, wave):
    library = Library.create(tmp_path / "new")
    with opened(library.path) as tab:
        assert "no motion here yet" in tab.text("notices")
        library.add(wave)
        tab.do("refresh")
        assert tab.text("details").startswith("a_wave")


def test_a_runs_policy_is_driven_by_the_sliders_and_then_reviewed(wave, tmp_path, monkeypatch):
    Library.create(tmp_path / "moves").add(wave)
    train(tmp_path / "moves", tmp_path / "run", TrainConfig(minutes=0.001, robots=16))
    commands, step = [], Driver.step
    monkeypatch.setattr(
        Driver, "step", lambda d, command: commands.append(command) or step(d, command)
    )
    with opened(tmp_path / "run") as tab:
        assert "recording" in tab.text("items")
        tab.do("drive.course", "low")
        tab.do("command", "forward=9")
        while len(commands) < 5 or commands[-1][2] == 0:
            tab.do("command", "turn=-0.5")
        assert commands[-1] == (1.2, 0, -0.5)
        tab.do("review")
        assert f"/ {(len(commands) - 1) / 50:.2f} s" in tab.text("clock")
        (tmp_path / "run" / "checkpoint.pt").write_bytes(b"PK")
        tab.do("drive.start")
        assert "checkpoint.pt" in tab.text("notices")
