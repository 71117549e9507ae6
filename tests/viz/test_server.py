import re
import signal
import socket
import subprocess
import sys
from functools import partial
from urllib.request import ProxyHandler, build_opener

import pytest
import viser
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from mocap2e1.cli import main
from mocap2e1.viz import Viewer
from mocap2e1.viz.viewer.server import is_own_page


@pytest.mark.parametrize(
    ("origin", "host", "own"),
    [
        ("http://127.0.0.1:8080", "127.0.0.1:8080", True),
        ("http://localhost:9999", "localhost:9999", True),  # through a tunnel
        ("http://[::1]:9999", "[::1]:9999", True),
        ("http://localhost:3000", "localhost:8080", False),
        ("https://site.example", "127.0.0.1:8080", False),
        ("http://site.example:8080", "site.example:8080", False),
        ("null", "127.0.0.1:8080", False),
    ],
)
def test_only_pages_from_this_server_are_its_own(origin, host, own):
    assert is_own_page([origin], [host]) == own


def test_another_sites_page_hears_nothing(library):
    def listen(origin):
        protocol = [f"viser-v{viser.__version__}"]
        address = viewer.url.replace("http", "ws")
        with connect(address, origin=origin, subprotocols=protocol, proxy=None) as link:
            return link.recv(timeout=30)

    with Viewer([library.path], port=0) as viewer:
        assert listen(viewer.url)
        with pytest.raises((WebSocketException, ConnectionError)):
            listen("https://site.example")


def test_the_command_prints_a_loopback_address_skips_a_taken_port_and_stops_quietly(library):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "mocap2e1", "view", library.path, "--port", str(port)]
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs ignore it
        with subprocess.Popen(command, stdout=-1, stderr=-1, text=True, preexec_fn=heed) as viewer:
            try:
                url = viewer.stdout.readline().strip()
                assert int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)", url)[1]) > port
                assert build_opener(ProxyHandler({})).open(url).status == 200
                viewer.send_signal(signal.SIGINT)
                printed, said = viewer.communicate(timeout=30)
            finally:
                viewer.kill()
    assert (viewer.returncode, printed) == (0, "")
    assert "Traceback" not in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no such file"),
        (["empty.bvh"], "empty.bvh"),
        (["moves/c_broken"], "c_broken"),
        (["moves", "--port", "70000"], "--port must be"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_serving(
    library, tmp_path, monkeypatch, capsys, arguments, cause
):
    (tmp_path / "empty.bvh").touch()
    monkeypatch.chdir(tmp_path)
    assert main(["view", *arguments]) == 1
    assert cause in capsys.readouterr().err
