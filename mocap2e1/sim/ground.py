"""The terrain, as observations and rewards ask about it: in tensors."""

from torch import Tensor

from mocap2e1.sim.state import as_array, as_tensor
from mocap2e1.terrain import Terrain


class Ground:
    """Asks the terrain's own compiled code, on the processor."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain

    def height(self, points_xy: Tensor) -> Tensor:
        """Return the (...) heights of the topmost surface over (..., 2) points."""
        return as_tensor(self.terrain.height(as_array(points_xy)))

    def nearest_surface(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Return the signed distances of (..., 3) points, and their (..., 3) unit gradients."""
        distance, away = self.terrain.nearest_surface(as_array(points))
        return as_tensor(distance), as_tensor(away)
