import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds data which may not be committed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the vendor's files and real clips in ../shared")
    return folder


@pytest.fixture(scope="session")
def clips(shared, tmp_path_factory):
    """The real clips, unpacked: `clips / "parkour/cmu/16_15.amc"`."""
    folder = tmp_path_factory.mktemp("clips")
    with tarfile.open(shared / "mocap/mocap.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "mocap"
