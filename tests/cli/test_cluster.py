"""Runs on a Ray of its own, which stays on loopback and reports to nobody."""

import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from mocap2e1.library import Library

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the extra `ray`")

ENVIRONMENT = os.environ | {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray on 127.0.0.1
}
HEAD = """
import sys, ray
from ray._private.node import Node

# Even with statistics off, the API server asks the cloud providers' metadata addresses.
Node.start_api_server = lambda *_, **__: None
ray.init("local", num_cpus=2, num_gpus=0, object_store_memory=10**8, _temp_dir=sys.argv[1])
print(ray.get_runtime_context().gcs_address, flush=True)
sys.stdin.read()
ray.shutdown()
"""


@pytest.fixture(scope="module")
def head():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with TemporaryDirectory() as home:  # Ray writes there, and its sockets need a short path
        env = ENVIRONMENT | {"HOME": home}
        with subprocess.Popen([sys.executable, "-c", HEAD, home], env=env, **pipes) as process:
            process.address, process.env = process.stdout.readline().strip(), env
            assert process.address.startswith("127.0.0.1:")
            yield process


def descendants(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from (child, *descendants(child))


def kill_a_busy_worker(head, client):
    while client.poll() is None:
        with suppress(OSError):  # a process has ended meanwhile
            for pid in descendants(head.pid):
                if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(b"ray::_run"):
                    return os.kill(int(pid), signal.SIGKILL)
        time.sleep(0.02)
    pytest.fail("no worker was seen at work")


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_every_clip_is_filed_once_or_reported_though_a_worker_dies(head, walk, tmp_path):
    (tmp_path / "clips").mkdir()
    for name in "abcde":
        shutil.copy(walk, tmp_path / f"clips/{name}.bvh")
    (tmp_path / "clips/empty.bvh").touch()
    words = ["convert", "clips", "-o", "library", "--no-refine", "--json", "--ray", head.address]
    options = {"cwd": tmp_path, "env": head.env, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "mocap2e1", *words], **options) as client:
        kill_a_busy_worker(head, client)
        outcomes = json.load(client.stdout)
    assert [o["clip"] for o in outcomes if o["status"] == "error"] == ["clips/empty.bvh"]
    library = Library.open(tmp_path / "library")
    assert (len(outcomes), library.names(), library.check()) == (6, list("abcde"), [])
