"""Where learning runs: on the cores, or on a GPU. The code between the two is the same."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from mocap2e1.errors import UserError
from mocap2e1.learning.config import Device
from mocap2e1.sim.engine import Engine
from mocap2e1.sim.ground import Ground
from mocap2e1.sim.physics import Simulation
from mocap2e1.terrain import Terrain

_ON_WARP = ContextVar("on_warp", default=False)
_HOST, _DEVICE = 1, 2
_WRITING = {
    "__setitem__",
    "__iadd__",
    "__isub__",
    "__imul__",
    "__itruediv__",
    "__iand__",
    "__ior__",
}


def check_device(device: Device) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise UserError("torch finds no CUDA GPU. Install its CUDA build, or leave out --device")
    if device == "warp-cpu" and not find_spec("mujoco_warp"):
        raise UserError("MuJoCo Warp is not installed. Run: pip install 'mocap2e1[warp]'")


@contextmanager
def on_device(device: Device) -> Iterator[None]:
    """Make new tensors, practice simulations and grounds there.

    A GPU without MuJoCo Warp holds the tensors, while the cores simulate. `torchrun`'s processes
    take the GPUs in turn.
    """
    check_device(device)
    with ExitStack() as stack:
        if device == "cuda":
            index = int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count()
            stack.enter_context(torch.cuda.device(index))
            stack.enter_context(tensors_on(torch.device("cuda", index)))
        token = _ON_WARP.set(device != "cpu" and find_spec("mujoco_warp") is not None)
        stack.callback(_ON_WARP.reset, token)
        yield


@contextmanager
def tensors_on(device: torch.device) -> Iterator[None]:
    with device, _Uploading(device):
        yield


def practice_engine() -> type[Engine]:
    """Return the quickest back end. What is kept or scored runs in `Simulation` alone."""
    if _ON_WARP.get():
        from mocap2e1.sim.warp.physics import WarpSimulation

        return WarpSimulation
    return Simulation


def ground_of(terrain: Terrain) -> Ground:
    if _ON_WARP.get():
        from mocap2e1.sim.warp.ground import WarpGround

        return WarpGround(terrain)
    return Ground(terrain)


class _Uploading(TorchFunctionMode):
    """Sends a constant that was made on import to the device, where it meets a tensor there.

    One that is written to stays where it is, so that torch refuses and no write is lost.
    """

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self._device = device

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if _places((*args, *kwargs.values())) == _HOST | _DEVICE:
            name = getattr(function, "__name__", "")
            kept = int(name in _WRITING or (name.endswith("_") and not name.startswith("_")))
            rest, kwargs = tree_map_only(Tensor, self._upload, (args[kept:], kwargs))
            args = (*args[:kept], *rest)
        return function(*args, **kwargs)

    def _upload(self, tensor: Tensor) -> Tensor:
        return tensor.to(self._device, non_blocking=True)


def _places(values: Iterable[object]) -> int:
    """Return where the tensors among these are. This runs for every operation."""
    places = 0
    for value in values:
        if isinstance(value, Tensor):
            places |= _HOST if value.is_cpu else _DEVICE
        elif isinstance(value, (tuple, list)):
            places |= _places(value)
    return places
