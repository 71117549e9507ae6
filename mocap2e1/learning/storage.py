"""Weights and checkpoints on disk. Loading one never runs code from it."""

import io
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from mocap2e1.errors import FileError
from mocap2e1.library import write_atomically


def save_state(path: Path, state: Mapping[str, Any]) -> None:
    buffer = io.BytesIO()
    torch.save(state, buffer)
    write_atomically(path, buffer.getvalue())


def load_state(path: Path) -> dict[str, Any]:
    """Read back tensors and plain values, and refuse anything else."""
    try:
        return torch.load(io.BytesIO(path.read_bytes()), "cpu", weights_only=True)
    except (EOFError, OSError, RuntimeError, ValueError, pickle.UnpicklingError) as error:
        raise FileError(path, "this checkpoint is missing or damaged") from error


def half_precision(model: nn.Module) -> dict[str, torch.Tensor]:
    """Return a model's state at half the size. Its buffers, the normaliser's, stay exact."""
    return model.state_dict() | {name: p.detach().half() for name, p in model.named_parameters()}
