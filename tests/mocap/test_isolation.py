import os

import pytest

from mocap2e1.mocap.errors import ClipError
from mocap2e1.mocap.isolation import isolated


def test_what_a_parser_prints_does_not_spoil_its_result():
    assert isolated(os.write, 1, b"noise", size=0) == 5


def test_a_crash_becomes_an_error():
    with pytest.raises(ClipError, match="crashed"):
        isolated(os.abort, size=0)


def test_a_bug_is_not_blamed_on_the_file():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        isolated(divmod, 1, 0, size=0)
