"""The page around the 3D scene: named regions of HTML go out, and the user's actions come in.

viser has no timeline and no table, so the server renders those, and `page.js` lays them out. Both
directions travel through widgets of viser's own panel, which stays hidden.
"""

from html import escape
from queue import Empty, SimpleQueue
from typing import NamedTuple

import msgspec
import viser

from mocap2e1.viz.html import fill


class Action(NamedTuple):
    """A click, a choice or a drag: an element's `data-action`, and its value."""

    name: str
    value: str = ""


CLOSE = Action("close")
"""The last action of every page."""


def frame_pages(server: viser.ViserServer) -> None:
    """Have every tab that connects lay itself out."""
    server.gui.configure_theme(show_logo=False, show_share_button=False)
    server.gui.add_html(f'<iframe srcdoc="{escape(fill("viewer/shell.html"))}"></iframe>')


class Page:
    def __init__(self, client: viser.ClientHandle) -> None:
        self._gui = client.gui
        self._actions: SimpleQueue[Action] = SimpleQueue()
        self._regions: dict[str, viser.GuiHtmlHandle] = {}
        self._heard = 0
        self._inbox = self._gui.add_text("actions", '[[0, "", ""]]')  # page.js finds it by "[["
        self._inbox.on_update(self._receive)

    def show(self, region: str, html: str) -> None:
        content = f'<template data-for="{region}">{html}</template>'
        if region in self._regions:
            self._regions[region].content = content  # viser sends it only if it differs
        else:
            self._regions[region] = self._gui.add_html(content)

    def actions(self, wait: float | None) -> list[Action]:
        """Return what the user has done since the last call, waiting so many seconds for any."""
        try:
            actions = [self._actions.get(timeout=wait)]
        except Empty:
            return []
        return actions + [self._actions.get() for _ in range(self._actions.qsize())]

    def post(self, action: Action) -> None:
        self._actions.put(action)

    async def _receive(self, _: object) -> None:
        """viser drops all but the last of quick changes, so each repeats the recent actions."""
        recent = msgspec.json.decode(self._inbox.value, type=list[tuple[int, str, str]])
        for number, name, value in recent:
            if number > self._heard:
                self._heard = number
                self.post(Action(name, value))
