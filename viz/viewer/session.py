"""One browser tab: the user's actions change its state, and the stage and the panels show it."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from mocap2e1.errors import FileError, UserError
from mocap2e1.library import Library
from mocap2e1.viz.catalog import Catalog, Item
from mocap2e1.viz.diagnosis import Moment
from mocap2e1.viz.take import Take
from mocap2e1.viz.viewer import curation
from mocap2e1.viz.viewer.drive import Controls, Drive
from mocap2e1.viz.viewer.exhibit import Exhibit
from mocap2e1.viz.viewer.page import CLOSE, Action, Page
from mocap2e1.viz.viewer.panels import Panels
from mocap2e1.viz.viewer.stage import Stage
from mocap2e1.viz.viewer.state import Message, State

_TICK = 1 / 30  # s between frames sent
_REST = 0.005  # s at least, in which viser can send the last frame
_HEAD_START = 5.0  # s at most, that the first picture has over its diagnosis
_QUICK = ("seek", "step", "command", "watched")  # these change no panel
_DIAGNOSED = Action("diagnosed")

_log = logging.getLogger(__name__)


class Session:
    def __init__(self, catalog: Catalog, page: Page, stage: Stage) -> None:
        self._catalog, self._page, self._stage = catalog, page, stage
        self._state = State(Controls(catalog.runs))
        self._panels = Panels(page, self._state)
        self._diagnostician = ThreadPoolExecutor(1)
        self._diagnosis: Future[None] = Future()
        self._watched = False  # nothing plays in a tab that is hidden, or still loading
        self._loaded = Event()
        self._diagnostician.submit(self._loaded.wait, _HEAD_START)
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
            wait = max(self._clock + _TICK - time.monotonic(), _REST) if moving else None
            actions = self._page.actions(wait)
            if not moving:
                self._clock = time.monotonic()
        self._diagnostician.shutdown(wait=False, cancel_futures=True)
        self._loaded.set()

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
            if any(action.name not in _QUICK for action in actions):
                self._panels.show_all()
            elif actions or was_playing != state.player.playing:
                self._panels.show_transport()
            self._panels.show_frame()

    def _act(self, action: Action) -> None:
        state = self._state
        if action != _DIAGNOSED and action.name not in _QUICK:
            state.notice = None
        (group, _, name), value = action.name.rpartition("."), action.value
        match group, name:
            case "shelf", _:
                state.shelf.choose(name, value)
            case "look", _:
                state.look.choose(name, value)
                if name in ("actor", "overlaid"):
                    self._arrange()
            case "curate", _ if state.item and state.item.library:
                self._curate(state.item, state.item.library, name, value)
            case "drive", _:
                state.controls.choose(name, value)
                self._start_driving()
            case _, "command":
                state.controls.set_command(*value.split("="))
            case _, "review" if state.drive:
                self._exhibit(state.drive.take(whole=True))
            case _, "open" if item := state.shelf.find(value):
                self._open(item)
            case _, "beside" if item := state.shelf.beside(state.item, int(value)):
                self._open(item)
            case _, "refresh":
                self._refresh()
            case _, "watched":
                self._watched = value == "true"
                self._loaded.set()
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
                self._diagnosis.result()  # raises what went wrong

    def _go_to(self, moment: Moment) -> None:
        self._state.player.seek(moment.peak)
        if moment.joint is not None:
            self._state.look.joint = moment.joint

    def _curate(self, item: Item, library: Library, name: str, value: str) -> None:
        state, shown = self._state, item.summary
        try:
            match name:
                case "undo":
                    state.notice = Message(curation.undo(library, state.history))
                case "verdict" if shown:
                    state.notice = Message(curation.judge(library, shown, value))
                case "class" if shown:
                    state.notice = Message(curation.set_class(library, shown, value))
                case "trim" if shown and state.exhibit:
                    state.notice = Message(curation.trim(library, shown, state.exhibit.kept))
        finally:
            self._refresh()

    def _refresh(self) -> None:
        """Read the list again. What is shown stays, unless its motion has changed on disk."""
        state, old = self._state, self._state.item
        state.shelf.stock(self._catalog.items())
        new = old and state.shelf.find(old.key)
        if old and new and old.summary and new.summary and old.summary.arrays == new.summary.arrays:
            self._choose(new)
        elif old or not state.exhibit:
            self._open(new or state.shelf.first())

    def _choose(self, item: Item | None) -> None:
        self._state.item = item
        self._state.history = item.library.history() if item and item.library else []

    def _open(self, item: Item | None) -> None:
        state = self._state
        self._choose(item)
        state.shelf.turn_to(item)
        if item is None:
            if self._catalog.runs:
                self._start_driving()
            else:
                self._clear(Message("There is no motion here yet."))
            return
        if item.kind == "clip":
            self._announce(f"Reading {item.name}…")
        try:
            take = item.load()
        except Exception as error:  # one bad file must not close the rest
            self._clear(_explained(error))
            state.item = state.shelf.mark_damaged(item)
        else:
            self._exhibit(take)

    def _start_driving(self) -> None:
        self._choose(None)
        self._announce("Loading the policy…")
        try:
            drive = Drive(self._state.controls)
        except Exception as error:
            self._clear(_explained(error))
        else:
            self._exhibit(drive.take(), drive)

    def _exhibit(self, take: Take, drive: Drive | None = None) -> None:
        state, exhibit = self._state, Exhibit.of(take)
        state.exhibit, state.drive, state.placard = exhibit, drive, None
        state.player.start(len(take))
        self._arrange()
        self._clock = time.monotonic()
        self._diagnosis.cancel()
        self._diagnosis = self._diagnostician.submit(exhibit.diagnose)
        self._diagnosis.add_done_callback(lambda _: self._page.post(_DIAGNOSED))

    def _arrange(self) -> None:
        state = self._state
        if state.exhibit:
            take, frame = state.exhibit.take, state.player.frame
            with self._stage.together():  # so that no one is seen unposed
                self._stage.arrange(take, frame, state.look, chasing=state.drive is not None)
                self._stage.show(state.exhibit, frame, state.look)

    def _clear(self, placard: Message) -> None:
        self._state.exhibit, self._state.drive, self._state.placard = None, None, placard
        self._stage.clear()

    def _announce(self, slow_work: str) -> None:
        self._clear(Message(slow_work))
        self._panels.show_all()
        self._panels.show_frame()

    @contextmanager
    def _telling_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the tab stays alive
            self._state.notice, self._state.player.playing = _explained(error), False
            self._panels.show_notices()


def _explained(error: Exception) -> Message:
    if isinstance(error, FileError):
        error = FileError(error.path.name, error.cause, error.remedy)
    if isinstance(error, UserError | OSError):
        return Message(str(error), failed=True)
    _log.error("The viewer met a fault.", exc_info=error)
    return Message(f"The viewer met a fault: {error!r}", failed=True)
