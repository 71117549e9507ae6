import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.errors import FileError, UserError
from mocap2e1.human import JOINTS, HumanMotion
from mocap2e1.library import Failure, Library, folder, locate
from mocap2e1.motion import Motion


@pytest.fixture
def library(tmp_path):
    return Library.create(tmp_path / "library")


def array_file(library, name):
    return library.path / name / library.summary(name).arrays.name


def test_an_entry_comes_back_with_every_stage_and_label(library, physical_entry):
    rng = np.random.default_rng(0)
    entry = replace(
        physical_entry,
        human=HumanMotion(rng.normal(size=(31, len(JOINTS), 3))),
        contacts=Contacts(rng.random((31, len(SITES))) < 0.5),
        settings={"fps": 120.0, "decided up": "y"},
        measures={"skating": 0.004},
        tags=("box",),
    )
    back = library.load(library.add(entry))
    for name, array in entry.refined.arrays().items():
        rounding = 1e-5 if name == "torque" else 0
        np.testing.assert_allclose(getattr(back.refined, name), array, rtol=0, atol=rounding)
    np.testing.assert_array_equal(back.retargeted.qpos, entry.retargeted.qpos)
    np.testing.assert_allclose(back.human.positions, entry.human.positions, atol=1e-6)
    np.testing.assert_array_equal(back.contacts.touching, entry.contacts.touching)
    np.testing.assert_array_equal(back.terrain.solids[0].vertices, entry.terrain.solids[0].vertices)
    for field in ("name", "source", "settings", "robot", "measures", "tags", "terrain_class"):
        assert getattr(back, field) == getattr(entry, field)


def test_files_are_json_and_plain_arrays_of_about_a_kilobyte_a_frame(library, physical_entry):
    name = library.add(physical_entry)
    assert json.loads((library.path / "library.json").read_text())["version"] == 1
    assert json.loads((library.path / name / "entry.json").read_text())["refined"] is True
    with np.load(array_file(library, name), allow_pickle=False) as arrays:
        assert {arrays[key].dtype.kind for key in arrays} <= set("fiub")
    with zipfile.ZipFile(array_file(library, name)) as archive:
        per_frame = [m.compress_size for m in archive.infolist() if m.filename.startswith("re")]
    assert sum(per_frame) / 31 < 1100


def test_a_newer_format_is_refused(library):
    (library.path / "library.json").write_text('{"format": "mocap2e1-library", "version": 2}')
    for opening in (Library.open, Library.for_writing):
        with pytest.raises(FileError, match=r"version 2.*Upgrade"):
            opening(library.path)


def test_another_motion_under_a_taken_name_gets_a_suffix(library, make_entry):
    assert library.add(make_entry(speed=1.0)) == "glide"
    second = library.add(make_entry(speed=0.5))
    assert second.startswith("glide-")
    assert library.add(make_entry(speed=0.5)) == second
    assert [summary.speed for summary in library.summaries()] == [1.0, 0.5]


def test_refinement_joins_its_entry_and_keeps_the_users_edits(library, physical_entry):
    unrefined = replace(physical_entry, refined=None)
    library.add(unrefined)
    library.edit("wave", tags=("mine",), class_override="high", credit="Us")
    library.add(physical_entry)
    library.add(replace(unrefined, failure=Failure(0, 1, "fell")))
    (summary,) = library.summaries()
    assert (summary.refined, summary.failure) == (True, None)
    assert (summary.tags, summary.terrain_class, summary.source.credit) == (("mine",), "high", "Us")
    assert len(list((library.path / "wave").iterdir())) == 2


def test_nan_is_refused_and_no_library_appears(tmp_path, make_entry):
    broken = make_entry(retargeted=Motion(np.full((5, 30), np.nan)))
    with pytest.raises(UserError, match="NaN"):
        Library.for_writing(tmp_path / "new").add(broken)
    assert not any(tmp_path.iterdir())


@given(st.text(st.characters(), max_size=300) | st.sampled_from(["..", "trackers", "library.json"]))
def test_any_name_becomes_one_visible_folder(name):
    safe = folder.safe_name(name)
    assert "/" not in safe and safe[0] != "." and len(safe.encode()) <= 201
    assert safe not in ("trackers", "library.json")


@pytest.mark.parametrize("name", ["..", "../library", "", ".history", "absent"])
def test_only_entries_can_be_removed(library, make_entry, name):
    library.add(make_entry())
    with pytest.raises(FileError, match="no entry"):
        library.remove("glide", name)
    assert library.names() == ["glide"]


def test_undo_takes_back_each_step_in_turn(library, make_entry, contents):
    library.add(make_entry(height=0.3))
    states = [contents(library.path / "glide")]
    for step in (lambda: library.tag("glide", add=["a"]), lambda: library.trim("glide", 0, 0.4)):
        step()
        states.append(contents(library.path / "glide"))
    assert (library.summary("glide").frames, library.summary("glide").terrain_class) == (21, "flat")
    library.remove("glide")
    assert library.names() == []
    for done in ("remove glide", "trim glide", "tag glide"):
        assert library.undo() == done
        assert contents(library.path / "glide") == states.pop()
    assert library.undo() is None


@pytest.mark.parametrize("damage", ["cut", "flipped", "missing", "record"])
def test_damage_is_named_spares_the_rest_and_mends_on_adding(library, make_entry, damage):
    library.add(make_entry("good", speed=0.5))
    file = array_file(library, library.add(make_entry("bad")))
    content = file.read_bytes()
    if damage == "missing":
        file.unlink()
    elif damage == "record":
        (file.parent / "entry.json").write_text('{"name": ')
    else:
        file.write_bytes(content[:100] if damage == "cut" else content[::-1])
    assert [item.name for item in library.check()] == ["bad"]
    with pytest.raises(FileError, match="bad"):
        library.load("bad")
    assert len(library.load("good").retargeted) == 101
    assert not library.check(library.add(make_entry("bad")))


def test_a_tracker_is_stored_once_checked_carried_and_freed(library, tmp_path, make_entry):
    tracker = library.add_tracker(b"weights")
    assert library.add_tracker(b"weights") == tracker
    for name in "ab":
        library.add(make_entry(name, tracker=tracker))
    copy = Library.create(tmp_path / "copy")
    assert copy.merge(library) == ({"a": "a", "b": "b"}, [])
    assert copy.tracker_path(copy.load("a").tracker).read_bytes() == b"weights"
    copy.tracker_path(tracker).write_bytes(b"other")
    assert len(copy.check()) == 2
    for name, still_needed in (("a", True), ("b", False)):
        library.remove(name)
        library.clear_history()
        assert library.tracker_path(tracker).exists() == still_needed


def test_starter_is_read_only_and_can_be_copied(library, tmp_path, physical_entry, monkeypatch):
    library.add(physical_entry)
    monkeypatch.setattr(folder, "STARTER", library.path.resolve())
    monkeypatch.chdir(tmp_path)
    starter = Library.open("starter")
    assert locate("starter/wave") == (starter, ["wave"])
    for change in (lambda: starter.remove("wave"), lambda: Library.for_writing("starter")):
        with pytest.raises(FileError, match=r"read-only.*library merge starter"):
            change()
    mine = Library.create("mine")
    mine.merge(starter)
    mine.tag("wave", add=["copy"])
    assert mine.summary("wave").arrays == starter.summary("wave").arrays
