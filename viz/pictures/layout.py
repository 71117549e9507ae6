"""Captions, and many pictures as one."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from PIL import Image, ImageDraw, ImageFont

from mocap2e1.viz import palette

_GAP = 2  # pixels
_T = TypeVar("_T")


def write(image: Image.Image, text: str, *, top: bool) -> None:
    """Write one line in the upper or the lower left corner. One too long loses its middle."""
    size, text = _font_size(image), " ".join(text.split())
    shown, keep = text, len(text) // 2
    while keep > 1 and _font(size).getlength(shown) > image.width - size:
        keep -= 1
        shown = f"{text[:keep]}…{text[-keep:]}"
    place = (size * 0.6, size * 0.5 if top else image.height - size * 1.6)
    ImageDraw.Draw(image).text(place, shown, palette.INK, _font(size))


def notice(side: int, caption: str, text: str) -> Image.Image:
    """Return a panel that stands for a motion which cannot be shown."""
    image = Image.new("RGB", (side, side), palette.SKY)
    size = _font_size(image)
    lines = textwrap.fill(text, max(2 * side // size - 6, 8), max_lines=max(side // size // 2, 1))
    ImageDraw.Draw(image).multiline_text(
        (size * 0.6, size * 0.5), lines, palette.FAULT, _font(size)
    )
    write(image, caption, top=False)
    return image


def tile(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Return rows of equally sized pictures as one."""
    width, height = (side + _GAP for side in rows[0][0].size)
    size = (width * max(map(len, rows)) - _GAP, height * len(rows) - _GAP)
    sheet = Image.new("RGB", size, "white")
    for y, row in enumerate(rows):
        for x, picture in enumerate(row):
            sheet.paste(picture, (x * width, y * height))
    return sheet


def in_rows(cells: Sequence[_T], columns: int) -> list[Sequence[_T]]:
    return [cells[start : start + columns] for start in range(0, len(cells), columns)]


def _font_size(image: Image.Image) -> int:
    return max(12, image.height // 24)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
