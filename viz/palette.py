"""The colours of every picture and page."""

import numpy as np

from mocap2e1.units import Floats

Color = tuple[int, int, int]

SKY: Color = (236, 240, 245)
FLOOR: Color = (208, 215, 224)
GRID: Color = (166, 176, 191)
OBSTACLE: Color = (236, 196, 142)
INK: Color = (33, 41, 54)

SHELL: Color = (248, 249, 251)
FRAME: Color = (56, 62, 74)
VISOR: Color = (18, 21, 28)
LIGHT: Color = (64, 200, 255)

HUMAN: Color = (16, 163, 127)
GHOST: Color = (125, 160, 235)
LEFT: Color = (37, 118, 235)
RIGHT: Color = (190, 84, 214)
WARNING: Color = (250, 176, 5)
FAULT: Color = (232, 52, 52)
FORCE: Color = (240, 110, 20)

LEVELS = (None, WARNING, FAULT)
"""The colour that a link takes on at each level of `Diagnosis.levels`."""

_RAMP = np.array([(60, 20, 100), (50, 95, 150), (30, 150, 140), (110, 205, 90), (250, 230, 50)])


def ramp(shares: Floats) -> Floats:
    """Return (..., 3) colours that run from purple at 0, through green, to yellow at 1."""
    stops = np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(shares, stops, channel) for channel in _RAMP.T], axis=-1)
