import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from mocap2e1.errors import FileError
from mocap2e1.train.courses import course_named
from mocap2e1.train.own_course import read_course

TEXT = """# two
[[obstacle]]
height = 0.4

[[obstacle]]
gap = 2
height = 1
depth = 1
left = 0.5
"""
BOUNDS = [[(0, -1.5, 0), (0.5, 1.5, 0.4)], [(2.5, -1, 0), (3.5, 2, 1)]]


@pytest.mark.parametrize("text", [TEXT, TEXT.upper(), "\ufeff" + TEXT.replace("\n", "\r\n")])
def test_a_course_file_gives_its_blocks_however_it_was_saved(tmp_path, text):
    (tmp_path / "course.TOML").write_bytes(text.encode())
    np.testing.assert_allclose(
        read_course(tmp_path / "course.TOML").packed.bounds, BOUNDS, atol=1e-9
    )


def test_a_mesh_is_put_at_the_usual_distance(tmp_path):
    trimesh.creation.box(bounds=[(-7, -1, 0), (-6, 1, 0.6)]).export(tmp_path / "box.stl")
    terrain = course_named(tmp_path / "box.stl").terrain(np.random.default_rng(0))
    ((low, high),) = terrain.packed.bounds
    assert 1.5 <= low[0] <= 3 and high - low == pytest.approx([1, 2, 0.6])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "obstacle"),
        ("[[obstacle]]\nheight = 60", "<= 10"),
        ("[[obstacle]]\nheight = nan", "height"),
        ("[[obstacle]]\nhieght = 0.6", "hieght"),
        ("[[obstacle]]\nheight = 0,6", "line 2"),
        ("[[obstacle]]\nheight = 0.6\nleft = 5", "across y = 0"),
    ],
)
def test_a_bad_course_names_its_cause(tmp_path, text, cause):
    (tmp_path / "course.toml").write_text(text)
    with pytest.raises(FileError, match=cause):
        read_course(tmp_path / "course.toml")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(0, len(TEXT)), st.integers(0, 5), st.binary(max_size=4))
def test_a_damaged_course_is_read_or_refused(tmp_path_factory, at, length, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_bytes(TEXT.encode()[:at] + junk + TEXT.encode()[at + length :])
    try:
        assert np.isfinite(read_course(path).packed.bounds).all()
    except FileError as error:
        assert "damaged.toml" in str(error)
