"""The colours of every picture and page."""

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
