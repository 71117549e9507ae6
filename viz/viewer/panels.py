"""The page's regions, rendered from the state."""

from PIL import Image

from mocap2e1.robot import JOINT_NAMES
from mocap2e1.robot.names import plain_name
from mocap2e1.terrain import TERRAIN_CLASSES
from mocap2e1.units import DT
from mocap2e1.viz import overlays
from mocap2e1.viz.heights import HeightChart
from mocap2e1.viz.html import data_url, fill
from mocap2e1.viz.style import OVERLAYS
from mocap2e1.viz.take import HUMAN
from mocap2e1.viz.viewer import timeline
from mocap2e1.viz.viewer.drive import SLIDERS
from mocap2e1.viz.viewer.page import Page
from mocap2e1.viz.viewer.player import SPEEDS
from mocap2e1.viz.viewer.shelf import PAGE
from mocap2e1.viz.viewer.state import State


class Panels:
    def __init__(self, page: Page, state: State) -> None:
        self._page, self._state = page, state
        self._window = range(0)
        self._lanes: list[tuple[str, dict[str, str]]] = []
        self._plots: list[timeline.Plot] = []

    def show_all(self) -> None:
        state, items = self._state, self._state.shelf.items
        summaries = [item.summary for item in items if item.summary]
        states = sorted({word for item in items for word in item.states})
        self._show("filters", classes=TERRAIN_CLASSES, states=states, entries=bool(summaries))
        self._show("items", listed=state.shelf.listed(), size=PAGE)
        self._show("coverage", chart=HeightChart.of(summaries) if summaries else None)
        self._show("toolbar", overlays=OVERLAYS)
        self._show("drive", sliders=SLIDERS)
        moments = state.exhibit.moments(state.cast) if state.exhibit else {}
        self._show("details", moments=moments, classes=TERRAIN_CLASSES)
        self.show_notices()
        self.show_transport()
        self._window = range(0)

    def show_notices(self) -> None:
        self._show("notices")

    def show_transport(self) -> None:
        self._show("transport", speeds=SPEEDS, joints=list(map(plain_name, JOINT_NAMES)))

    def show_frame(self) -> None:
        """Show what follows the playhead, and move the tracks along if it has left them."""
        state = self._state
        exhibit, frame, cast = state.exhibit, state.player.frame, state.cast
        if exhibit and "depth" in state.look.overlays and cast[-1] != HUMAN:
            picture = Image.fromarray(overlays.depth_picture(exhibit.take, cast[-1], frame))
            self._show("depth", picture=data_url(picture, "png"))
        else:
            self._page.show("depth", "")
        if not exhibit or state.drive:
            self._page.show("tracks", "")
            self._page.show("clock", "")
            return
        take = exhibit.take
        if frame not in self._window:
            self._window = window = timeline.window(len(take), frame)
            self._plots = timeline.plots(take, cast, state.look.joint, window) * state.look.plots
            self._lanes = list(timeline.lanes(take, cast, exhibit.diagnoses, window))
            self._show(
                "tracks",
                ticks=timeline.ticks(take, window),
                lanes=self._lanes,
                moments=[moment for found in exhibit.moments(cast).values() for moment in found],
            )
        self._show("clock", frame=frame, lanes=self._lanes)

    def _show(self, region: str, **values: object) -> None:
        values |= vars(self._state) | {"cast": self._state.cast, "DT": DT}
        html = fill(f"viewer/{region}.html", window=self._window, plots=self._plots, **values)
        self._page.show(region, html)
