import pickle

import numpy as np
import pytest

from mocap2e1.errors import FileError
from mocap2e1.exchange.pickles import read_pickle


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_arrays_and_containers_of_every_protocol(tmp_path, protocol):
    grid = np.arange(24.0).reshape(2, 3, 4)
    arrays = [
        grid,
        grid.T,
        grid.transpose(1, 0, 2),
        grid.astype(">f4"),
        grid > 3,
        np.array(["ab", "c"]),
        grid[:0],
    ]
    plain = {"fps": np.float32(29.5), "names": ["a", ("b", None)], "count": np.int64(3)}
    (tmp_path / "a.pkl").write_bytes(pickle.dumps((arrays, plain), protocol))
    back, plain_back = read_pickle(tmp_path / "a.pkl")
    assert plain_back == plain
    assert [array.tolist() for array in back] == [array.tolist() for array in arrays]


class Touch:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: np.array([x], object)])
def test_no_code_runs(tmp_path, wrap):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"dof_pos": wrap(Touch(tmp_path / "ran"))}))
    with pytest.raises(FileError, match="could run code"):
        read_pickle(tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()
