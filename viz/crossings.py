"""One picture of how a policy crosses: the paper's Fig. 4, and where hands and knees landed."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mocap2e1.errors import FileError
from mocap2e1.library import Entry, write_folder
from mocap2e1.train.insight import distances_by_class, landings
from mocap2e1.train.playing import Episode
from mocap2e1.units import DT, Floats
from mocap2e1.viz import palette

_COLORS = {
    "low": palette.HUMAN,
    "mid": palette.LEFT,
    "high": palette.FORCE,
    "hands": palette.RIGHT,
    "knees": palette.INK,
}
_LIKE = 0.14  # rad; a larger distance matches no reference


class CrossingFigure:
    """Give `add` to `evaluate` as its `on_episode`, and then `save`."""

    def __init__(self, path: Path, entries: Sequence[Entry]) -> None:
        """`entries` are the references to compare with."""
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise FileError(path, "a figure is a png, an svg or a pdf", "Name it so")
        self._path, self._entries = path, entries
        self._shown: Episode | None = None
        self._has_success = False
        self._landings: list[dict[str, Floats]] = []

    def add(self, episode: Episode, failure: str | None) -> None:
        self._landings.append(landings(*episode[:3]))
        if not self._has_success:
            self._shown, self._has_success = episode, failure is None

    def save(self) -> None:
        """Draw the first success, or else the last episode, and the landings of all."""
        figure, content = Figure(figsize=(12, 5), layout="constrained"), BytesIO()
        panels = figure.subplot_mosaic("ac;bc", width_ratios=(3, 1), height_ratios=(1, 2))
        if self._shown:
            _draw_heights(panels["a"], self._shown)
            _draw_distances(panels["b"], distances_by_class(self._shown.rollout, self._entries))
            panels["b"].sharex(panels["a"])
        self._draw_landings(panels["c"])
        figure.savefig(content, format=self._path.suffix[1:].lower(), dpi=110)
        write_folder(self._path.parent, {self._path.name: content.getvalue()})

    def _draw_landings(self, axes: Axes) -> None:
        axes.axvspan(0, 0.5, color=np.divide(palette.OBSTACLE, 255), alpha=0.5)
        for name in ("hands", "knees"):
            x, y, _ = np.vstack([np.empty((0, 3)), *(found[name] for found in self._landings)]).T
            axes.scatter(x, y, 8, color=_color(name), alpha=0.5, label=f"{len(x)} {name}")
        axes.set(xlim=(-0.15, 0.6), ylim=(-0.5, 0.5), aspect="equal", title="First touches")
        axes.set(xlabel="beyond the front edge, m", ylabel="left of the base, m")
        axes.legend(loc="lower right")


def _draw_heights(axes: Axes, episode: Episode) -> None:
    qpos = episode.rollout.qpos
    times, ground = DT * np.arange(len(qpos)), episode.terrain.height(qpos[:, :2])
    axes.fill_between(times, ground, color=np.divide(palette.OBSTACLE, 255))
    axes.plot(times, qpos[:, 2], color=np.divide(palette.INK, 255))
    axes.set(ylabel="m", title="The base, and the ground beneath it", ylim=(0, None))


def _draw_distances(axes: Axes, distances: dict[str, Floats]) -> None:
    axes.set(
        xlabel="s", ylabel="rad", title="DTW distance to each class's ascents; the least below"
    )
    least = np.min([*distances.values()] or 0, axis=0)
    for name, curve in distances.items():
        times, leads = DT * np.arange(len(curve)), (curve == least) & (curve < _LIKE)
        axes.plot(times, curve, color=_color(name), label=name)
        axes.fill_between(times, -0.03, 0, where=leads.tolist(), color=_color(name))
        axes.legend(loc="upper right")


def _color(name: str) -> tuple[float, float, float]:
    red, green, blue = _COLORS[name]
    return red / 255, green / 255, blue / 255
