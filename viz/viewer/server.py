"""The viewer's server: one session for each browser tab."""

import io
import socket
import sys
import threading
import warnings
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Self
from unittest.mock import patch
from urllib.parse import urlsplit

import viser
from viser.infra import WebsockClientConnection
from websockets.asyncio import server as websocket_server
from websockets.http11 import Response

from mocap2e1.errors import UserError
from mocap2e1.library import is_library
from mocap2e1.mocap import ReadOptions
from mocap2e1.viz import palette
from mocap2e1.viz.catalog import Catalog, Item
from mocap2e1.viz.viewer.page import CLOSE, Page, frame_pages
from mocap2e1.viz.viewer.shelf import Shelf

_HOST = "127.0.0.1"
_MESSAGES_AT_ONCE = 4096  # viser's 128 would tear a frame of three actors apart


def view(
    paths: Iterable[Path | str], *, port: int = 8080, options: ReadOptions | None = None
) -> None:
    """Serve the viewer on loopback, print its address, and return at Ctrl-C.

    Args:
        paths: Clip files, libraries, entries, recorded episodes and runs.
        port: To listen on. If it is taken, the next free one is used; 0 means any.
        options: How to read clip files.
    """
    with Viewer(paths, port=port, options=options) as viewer, suppress(KeyboardInterrupt):
        print(viewer.url, flush=True)
        tunnel = f"ssh -L {viewer.port}:{_HOST}:{viewer.port} HOST"
        print(
            f"Open that address; from elsewhere, `{tunnel}` first. Ctrl-C stops.", file=sys.stderr
        )
        threading.Event().wait()


class Viewer:
    """A running viewer, for programs that go on with other work. See `view` for the arguments."""

    def __init__(
        self, paths: Iterable[Path | str], *, port: int = 8080, options: ReadOptions | None = None
    ) -> None:
        self._catalog = Catalog(paths, options)
        items = self._catalog.items()
        if len(items) == 1 and not is_library(self._catalog.paths[0]):
            items[0].load()  # there would be nothing to see but the error
        first = Shelf(items).first()
        self._rehearsal = threading.Thread(target=_rehearse, args=(first,), daemon=True)
        self._pages: dict[int, Page] = {}
        _check_port(port)
        warnings.filterwarnings(
            "ignore", "Queued a .* on a closed connection"
        )  # a tab's last frame
        confined = partial(websocket_server.serve, process_response=_confine)
        with redirect_stdout(io.StringIO()), patch.object(websocket_server, "serve", confined):
            self._server = viser.ViserServer(_HOST, port, verbose=False)
        self._server._websock_server.on_client_connect(self._admit)
        frame_pages(self._server)
        _light(self._server.scene)
        self._rehearsal.start()
        self._server.on_client_connect(self._open)
        self._server.on_client_disconnect(self._close)

    @property
    def port(self) -> int:
        return self._server.get_port()

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.port}"

    def stop(self) -> None:
        for page in list(self._pages.values()):
            page.post(CLOSE)
        with redirect_stdout(io.StringIO()):
            self._server.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    async def _open(self, client: viser.ClientHandle) -> None:
        page = self._pages[client.client_id] = Page(client)
        threading.Thread(target=self._serve, args=(client, page), daemon=True).start()

    def _serve(self, client: viser.ClientHandle, page: Page) -> None:
        self._rehearsal.join()
        from mocap2e1.viz.viewer.session import Session  # slow, so the address comes first
        from mocap2e1.viz.viewer.stage import Stage

        Session(self._catalog, page, Stage(client)).run()

    async def _close(self, client: viser.ClientHandle) -> None:
        if page := self._pages.pop(client.client_id, None):
            page.post(CLOSE)

    def _admit(self, client: WebsockClientConnection) -> None:
        """Hang up on pages that we did not serve, before a message passes either way.

        A browser lets any site open a websocket to loopback, and viser does not ask which did.
        """
        connection = self._server._websock_server._live_connections[client.client_id]
        headers = connection.request.headers if connection.request else None
        if not headers or not is_own_page(headers.get_all("Origin"), headers.get_all("Host")):
            connection.transport.abort()
        client.get_message_buffer().max_window_size = _MESSAGES_AT_ONCE


def is_own_page(origins: list[str], hosts: list[str]) -> bool:
    """Tell from a websocket's headers whether the page that opened it came from this server.

    A tunnel may change the port, so any will do if both headers agree. The name must be loopback's,
    since another site can point its own name at this machine.
    """
    try:
        (origin,), (host,) = map(urlsplit, origins), hosts
        name = origin.hostname or ""
        return origin.netloc == host and (name == "localhost" or ip_address(name).is_loopback)
    except ValueError:
        return False


def _confine(connection: object, request: object, response: Response) -> None:
    """Let our page connect to this server alone, and be framed by no other site.

    A link's `?websocket=` would otherwise have it take scripts from any server. viser has no way
    to add a header, so this is slipped into its call of `serve`.
    """
    policy = "connect-src 'self' blob: data:; frame-ancestors 'self'"
    response.headers["Content-Security-Policy"] = policy


def _light(scene: viser.SceneApi) -> None:
    """Light every tab's scene with a sky and a sun, which cost far less than viser's own lights."""
    scene.configure_default_lights(False)
    scene.configure_environment_map(None)
    scene.add_light_hemisphere("/sky", ground_color=palette.GRID, intensity=2.0, position=(0, 0, 1))
    scene.add_light_directional("/sun", intensity=2.0, cast_shadow=True, position=(1, -1.5, 4))


def _rehearse(item: Item | None) -> None:
    from mocap2e1.viz.viewer.stage import rehearse

    with suppress(Exception):  # the session meets the same fault, and shows it
        if item and item.kind != "clip":
            rehearse(item.load())


def _check_port(port: int) -> None:
    """Raise if no port from this one on can be had: viser would wait for ever."""
    if not 0 <= port <= 65535:
        raise UserError(f"--port must be from 0 to 65535, not {port}.")
    for candidate in range(port, min(port + 20, 65536)):
        with suppress(OSError), socket.create_server((_HOST, candidate)):
            return
    raise UserError(f"Cannot listen on port {port} or the next ones. Pass another --port.")
