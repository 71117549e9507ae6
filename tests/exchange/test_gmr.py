import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap2e1.errors import FileError
from mocap2e1.exchange import read_motion


@pytest.fixture
def motion(dance):
    """As GMR's single-clip scripts make it."""
    qpos = dance.motion.qpos
    arrays = {"root_pos": qpos[:, :3], "root_rot": qpos[:, [4, 5, 6, 3]], "dof_pos": qpos[:, 7:]}
    return arrays | {"fps": np.float64(50), "local_body_pos": None, "link_body_list": None}


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_every_protocol(dance, motion, tmp_path, protocol):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(motion, protocol))
    assert_allclose(read_motion(tmp_path / "a.pkl").motion.qpos, dance.motion.qpos, atol=1e-12)


def test_no_code_runs(motion, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "a.pkl").write_bytes(pickle.dumps(motion | {"dof_pos": Touch()}))
    with pytest.raises(FileError, match="no 'dof_pos'"):
        read_motion(tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()
