"""All that one browser tab shows."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mocap2e1.viz.catalog import Item
from mocap2e1.viz.viewer.drive import Controls, Drive
from mocap2e1.viz.viewer.exhibit import Exhibit
from mocap2e1.viz.viewer.player import Look, Player
from mocap2e1.viz.viewer.shelf import Shelf


class Message(NamedTuple):
    text: str
    failed: bool = False


@dataclass
class State:
    controls: Controls
    shelf: Shelf = field(default_factory=Shelf)
    player: Player = field(default_factory=Player)
    look: Look = field(default_factory=Look)
    item: Item | None = None  # the chosen one; none while a policy is driven or reviewed
    exhibit: Exhibit | None = None
    drive: Drive | None = None  # while it is live
    history: list[str] = field(default_factory=list)  # of the item's library
    placard: Message | None = None  # why the stage is empty
    notice: Message | None = None  # what the last action did

    @property
    def cast(self) -> list[str]:
        return self.look.cast(self.exhibit.take.actors) if self.exhibit else []
