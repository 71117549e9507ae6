"""Every change is stopped at each of its steps in turn, in each way that a program can stop."""

import errno
import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count

import pytest

from mocap2e1.errors import FileError, UserError
from mocap2e1.library import Library, is_library

CHANGES = {
    "add": lambda library, entry: library.add(replace(entry, name="new")),
    "refine": lambda library, entry: library.add(entry),
    "tag": lambda library, entry: library.tag("wave", add=["x"]),
    "trim": lambda library, entry: library.trim("wave", 0.1, 0.4),
    "remove": lambda library, entry: library.remove("wave"),
}


class Killed(BaseException):
    """After this, nothing more reaches the disk."""


@contextmanager
def stopping(step, error):
    calls = count()

    def guarded(function):
        def call(*arguments, **options):
            number = next(calls)
            if number == step or (number > step and isinstance(error, Killed)):
                raise error
            return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("fsync", "rename", "replace", "mkdir", "unlink", "rmdir"):
            patch.setattr(os, name, guarded(getattr(os, name)))
        with suppress(type(error), UserError):
            yield lambda: next(calls) <= step


def state(library):
    assert library.check() == []
    return library.summaries()


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    "error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full"), Killed()], ids=repr
)
def test_a_stopped_change_leaves_the_old_state_or_the_new(tmp_path, physical_entry, change, error):
    original = Library.create(tmp_path / "original")
    original.add(replace(physical_entry, refined=None))

    def fresh(name):
        return Library(shutil.copytree(original.path, tmp_path / str(name)))

    CHANGES[change](whole := fresh("whole"), physical_entry)
    old, new = state(original), state(whole)
    assert old != new
    for step in count():
        library, finished = fresh(step), False
        with stopping(step, error) as was_not_stopped:
            CHANGES[change](library, physical_entry)
            finished = was_not_stopped()
        assert state(library) in (old, new), step
        if state(library) == old:
            CHANGES[change](library, physical_entry)
            assert state(library) == new
            assert not list(library.path.rglob(".partial*"))
        if finished:
            break
    assert step > 3


def test_a_new_library_appears_with_its_first_entry_or_not_at_all(tmp_path, make_entry):
    for step in range(12):
        path = tmp_path / str(step)
        with stopping(step, KeyboardInterrupt()):
            Library.for_writing(path).add(make_entry())
        assert not path.exists() or [s.name for s in state(Library.open(path))] == ["glide"]
    assert is_library(path) and not (tmp_path / "0").exists()
    assert not list(tmp_path.glob(".*"))


def test_a_write_that_the_system_cuts_short_changes_nothing(tmp_path, physical_entry, contents):
    library = Library.create(tmp_path / "library")
    library.add(replace(physical_entry, refined=None))
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(FileError, match="cannot be written"):
            library.add(physical_entry)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


WRITER = """
import sys
from dataclasses import replace
from mocap2e1.library import Library
from mocap2e1.motion import Motion

source, path, me = sys.argv[1:]
entry = Library.open(source).load("glide")
print(flush=True)
input()
library = Library.for_writing(path)
for number in range(8):
    library.add(entry)
    library.add(replace(entry, retargeted=Motion(entry.retargeted.qpos[: 10 * int(me) + number])))
    library.tag("glide", add=[f"{me}.{number}"])
"""


def test_writers_that_race_lose_nothing(tmp_path, make_entry):
    Library.create(tmp_path / "source").add(make_entry())
    start = [sys.executable, "-c", WRITER, tmp_path / "source", tmp_path / "library"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        subprocess.Popen([*start, "1"], **pipes) as a,
        subprocess.Popen([*start, "2"], **pipes) as b,
    ):
        for writer in (a, b):
            writer.stdout.readline()
        for writer in (a, b):
            writer.stdin.write(b"\n")
    assert (a.returncode, b.returncode) == (0, 0)
    summaries = state(Library.open(tmp_path / "library"))
    assert sorted(s.frames for s in summaries) == [*range(10, 18), *range(20, 28), 101]
    assert len(summaries[0].tags) == 16
