import pytest

from mocap2e1.mocap.synthetic import write_walk_bvh


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "walk.bvh"
    write_walk_bvh(path, steps=3, fps=60)
    return path


@pytest.fixture(scope="session")
def step_up(tmp_path_factory):
    """A walk over a box of 0.3 m."""
    path = tmp_path_factory.mktemp("clips") / "step_up.bvh"
    write_walk_bvh(path, steps=7, box_height=0.3, fps=60)
    return path
