"""The back end for a GPU, on MuJoCo Warp. It runs on a processor too, slowly."""

import torch
import warp as wp

wp.config.log_level = wp.LOG_WARNING  # or it greets on standard output


def default_device() -> wp.Device:
    """Return the device on which torch makes its tensors."""
    return wp.get_device(str(torch.get_default_device()))
