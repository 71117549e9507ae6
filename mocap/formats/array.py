"""Arrays of joint positions."""

from pathlib import Path

import numpy as np

from mocap2e1.errors import FileError
from mocap2e1.mocap.options import ReadOptions
from mocap2e1.mocap.take import Points, Take


def read(path: Path, options: ReadOptions) -> Take:
    if options.skeleton is None:
        raise FileError(path, "an array does not name its joints", "Pass --skeleton")
    return Take(path, Points(options.skeleton.read_text().split(), np.load(path).astype(float)))
