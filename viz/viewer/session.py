"""One browser tab: the user's actions change its state, and the stage and the panels show it."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from mocap2e1.errors import FileError, UserError
from mocap2e1.library import Library, Summary
from mocap2e1.viz.catalog import Catalog, Item
from mocap2e1.viz.diagnosis import Moment
from mocap2e1.viz.take import Take
from mocap2e1.viz.viewer import curation
from mocap2e1.viz.viewer.drive import Controls, Drive
from mocap2e1.viz.viewer.exhibit import Exhibit
from mocap2e1.viz.viewer.page import CLOSE, Action, Page
from mocap2e1.viz.viewer.panels import Panels
from mocap2e1.viz.viewer.stage import Stage
from mocap2e1.viz.viewer.state import State

_TICK = 1 / 30  # s between frames sent
_DIAGNOSED = Action("diagnosed")

_log = logging.getLogger(__name__)


class Session:
    def __init__(self, catalog: Catalog, page: Page, stage: Stage) -> None:
        self._catalog, self._page, self._stage = catalog, page, stage
        self._state = State(Controls(catalog.runs))
        self._panels = Panels(page, self._state)
        self._diagnostician = ThreadPoolExecutor(1)
        self._diagnosis: Future[None] = Future()
        self._watched = True  # a hidden tab is sent nothing
        self._clock = time.monotonic()

    def run(self) -> None:
        """Serve the tab until it closes."""
        actions = [Action("refresh")]
        while CLOSE not in actions:
            for action in actions:
                with self._telling_faults():
                    self._act(action)
            with self._telling_faults():
                self._show(actions)
            moving = self._watched and self._state.exhibit and self._state.player.playing
            wait = max(self._clock + _TICK - time.monotonic(), 0) if moving else None
            actions = self._page.actions(wait)
            if not moving:
                self._clock = time.monotonic()
        self._diagnostician.shutdown(wait=False, cancel_futures=True)

    def _show(self, actions: list[Action]) -> None:
        state, now = self._state, time.monotonic()
        seconds, self._clock, was_playing = now - self._clock, now, state.player.playing
        if not state.drive:
            state.player.advance(seconds)
        elif state.player.playing:
            state.drive.advance(seconds)
            state.exhibit = Exhibit.of(state.drive.take())
            state.player.position = len(state.exhibit.take) - 1
        with self._stage.together():
            if state.exhibit:
                self._stage.show(state.exhibit, state.player.frame, state.look)
            if any(action.name not in ("seek", "step", "command") for action in actions):
                self._panels.show_all()
            elif actions or was_playing != state.player.playing:
                self._panels.show_transport()
            self._panels.show_frame()

    def _act(self, action: Action) -> None:
        state = self._state
        if action != _DIAGNOSED and state.exhibit:
            state.notice, state.failed = "", False
        (group, _, name), value = action.name.rpartition("."), action.value
        match group, name:
            case "shelf", _:
                state.shelf.choose(name, value)
            case "look", _:
                state.look.choose(name, value)
                if name in ("actor", "overlaid"):
                    self._arrange()
            case "curate", _:
                self._curate(name, value)
            case "drive", _:
                state.controls.choose(name, value)
                self._start_driving()
            case _, "command":
                state.controls.set_command(*value.split("="))
            case _, "review" if state.drive:
                self._exhibit(state.drive.take(whole=True))
            case _, "open":
                self._open(state.shelf.find(value))
            case _, "beside" if item := state.shelf.beside(state.item, int(value)):
                self._open(item)
            case _, "refresh":
                self._refresh()
            case _, "watched":
                self._watched = value == "true"
            case _ if state.exhibit:
                self._play(state.exhibit, name, value)

    def _play(self, exhibit: Exhibit, name: str, value: str) -> None:
        player, cast = self._state.player, self._state.cast
        match name:
            case "play":
                player.toggle()
            case "seek":
                player.seek(int(value))
            case "step":
                player.seek(player.frame + int(value))
            case "speed":
                player.speed = float(value)
            case "loop":
                player.looping = not player.looping
            case "camera":
                self._arrange()
            case "moment":
                index, actor = value.split(" ", 1)
                self._go_to(exhibit.moments(cast)[actor][int(index)])
            case "next-moment" if moment := exhibit.next_moment(cast, player.frame):
                self._go_to(moment)
            case "cut-before":
                exhibit.cut_before(player.frame)
            case "cut-after":
                exhibit.cut_after(player.frame)
            case "uncut":
                exhibit.kept = range(len(exhibit.take))
            case "diagnosed" if self._diagnosis.done():
                self._diagnosis.result()

    def _go_to(self, moment: Moment) -> None:
        self._state.player.seek(moment.peak)
        if moment.joint is not None:
            self._state.look.joint = moment.joint

    def _curate(self, name: str, value: str) -> None:
        state = self._state
        if not (state.item and state.item.library):
            return
        kept = state.exhibit.kept if state.exhibit else range(0)
        edits: dict[str, Callable[[Library, Summary], str]] = {
            "verdict": lambda library, shown: curation.judge(library, shown, value),
            "class": lambda library, shown: curation.set_class(library, shown, value),
            "trim": lambda library, shown: curation.trim(library, shown, kept),
        }
        try:
            if name == "undo":
                state.notice = curation.undo(state.item.library, state.history)
            elif state.item.summary:
                state.notice = edits[name](state.item.library, state.item.summary)
        finally:
            self._refresh()

    def _refresh(self) -> None:
        """Read the list again. What is shown stays, unless its motion has changed on disk."""
        state, old = self._state, self._state.item
        state.shelf.items = self._catalog.items()
        new = old and state.shelf.find(old.key)
        if old and new and old.summary and new.summary and old.summary.arrays == new.summary.arrays:
            self._choose(new)
        elif old or not state.exhibit:
            self._open(new or state.shelf.first())

    def _choose(self, item: Item | None) -> None:
        self._state.item = item
        self._state.history = item.library.history() if item and item.library else []

    def _open(self, item: Item | None) -> None:
        self._choose(item)
        self._state.shelf.turn_to(item)
        if item:
            with self._loading(f"Reading {item.name}…" if item.kind == "clip" else ""):
                self._exhibit(item.load())
        elif self._catalog.runs:
            self._start_driving()
        else:
            self._clear("There is no motion here yet.")

    def _start_driving(self) -> None:
        state = self._state
        self._choose(None)
        with self._loading("Loading the policy…"):
            drive = Drive(state.controls)
            self._exhibit(drive.take())
            state.drive, state.player.playing = drive, True

    def _exhibit(self, take: Take) -> None:
        state, exhibit = self._state, Exhibit.of(take)
        state.exhibit, state.drive, state.placard, state.failed = exhibit, None, "", False
        state.player.start(len(take))
        self._arrange()
        self._clock = time.monotonic()
        self._diagnosis.cancel()
        self._diagnosis = self._diagnostician.submit(exhibit.diagnose)
        self._diagnosis.add_done_callback(lambda _: self._page.post(_DIAGNOSED))

    def _arrange(self) -> None:
        if exhibit := self._state.exhibit:
            self._stage.arrange(exhibit.take, self._state.player.frame, self._state.look)

    def _clear(self, placard: str, *, failed: bool = False) -> None:
        state = self._state
        state.exhibit, state.drive, state.placard, state.failed = None, None, placard, failed
        self._stage.clear()

    @contextmanager
    def _loading(self, placard: str) -> Iterator[None]:
        """Show a placard during slow work. If that fails, the cause takes the motion's place."""
        if placard:
            self._clear(placard)
            self._show([Action("load")])
        try:
            yield
        except Exception as error:  # one bad file must not close the rest
            self._clear(_explained(error), failed=True)
            if (item := self._state.item) and item.library:
                self._state.item = self._state.shelf.mark_damaged(item)

    @contextmanager
    def _telling_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the tab stays alive
            state = self._state
            state.notice, state.failed, state.player.playing = _explained(error), True, False
            self._panels.show_notices()


def _explained(error: Exception) -> str:
    if isinstance(error, FileError):
        return str(FileError(error.path.name, error.cause, error.remedy))
    if not isinstance(error, UserError | OSError):
        _log.error("The viewer met a fault.", exc_info=error)
        return f"The viewer met a fault: {error!r}"
    return str(error)
