import pickle
from collections import OrderedDict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mocap2e1.unpickle import unpickle

NUMBERS = arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes()


@given(arrays.arrays(NUMBERS, arrays.array_shapes(min_dims=0)), st.integers(0, 5), st.booleans())
def test_arrays_come_back_under_every_protocol(array, protocol, transposed):
    array = array.T if transposed else array
    content = {"outer": OrderedDict(array=array), "fps": np.float32(30), "names": ["a", "bc"]}
    back = unpickle(pickle.dumps(content | {"nothing": None}, protocol))
    np.testing.assert_array_equal(back.pop("outer/array"), array)
    assert {key: value.tolist() for key, value in back.items()} == {"fps": 30, "names": ["a", "bc"]}


def test_an_array_with_shuffled_axes_comes_back():
    array = np.arange(24.0).reshape(2, 3, 4).transpose(1, 2, 0)
    np.testing.assert_array_equal(unpickle(pickle.dumps(array, 5))[""], array)


def test_nothing_that_a_pickle_names_is_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    assert list(unpickle(pickle.dumps({"trap": Trap(), "fps": 30}))) == ["fps"]
    assert not (tmp_path / "made").exists()


def test_damage_and_excess_are_refused():
    with pytest.raises(ValueError, match="truncated"):
        unpickle(pickle.dumps(np.ones(100))[:-50])
    endless = {}
    endless.update(dict.fromkeys(range(100), endless))
    with pytest.raises(ValueError, match="10,000 entries"):
        unpickle(pickle.dumps(endless))
