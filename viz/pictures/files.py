"""Pictures as the contents of png, gif and mp4 files."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from mocap2e1.errors import UserError
from mocap2e1.viz import palette
from mocap2e1.viz.pictures.layout import tile

Draw = Callable[[int], Image.Image]
"""Returns a video's frame by its number."""

_MOST_THREADS = 8  # beyond that they wait for each other's Python
_MOST_GIF_PIXELS = 500_000_000  # Pillow holds a whole gif in memory, a byte a pixel


def png_bytes(image: Image.Image) -> bytes:
    file = BytesIO()
    image.save(file, "png", compress_level=3)
    return file.getvalue()


def gif_bytes(draw: Draw, count: int, fps: float) -> bytes:
    """Encode with one set of colours throughout, so that nothing flickers."""
    first = draw(0)
    if count * first.width * first.height > _MOST_GIF_PIXELS:
        longest = _MOST_GIF_PIXELS / (first.width * first.height * fps)
        raise UserError(
            f"A gif of this size can last {longest:.0f} s at most. "
            "Write an mp4, or pass --start and --end."
        )
    alarms = Image.fromarray(_shades(palette.WARNING, palette.FAULT, palette.OBSTACLE))
    samples = [first, draw(count // 2), draw(count - 1), alarms]
    colors = tile([samples]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    frames = (f.quantize(palette=colors, dither=Image.Dither.NONE) for f in _frames(draw, count))
    file = BytesIO()
    next(frames).save(file, "gif", save_all=True, append_images=frames, duration=1000 / fps, loop=0)
    return file.getvalue()


def mp4_bytes(draw: Draw, count: int, fps: float) -> bytes:
    """Encode as H.264 that browsers and chat programs play."""
    from imageio_ffmpeg import write_frames

    first = draw(0)
    width, height = (side // 2 * 2 for side in first.size)  # the codec needs even sides
    options = ["-crf", "20", "-preset", "veryfast", "-movflags", "+faststart"]
    with TemporaryDirectory() as folder:
        file = Path(folder, "video.mp4")
        encoder = write_frames(
            file, (width, height), fps=fps, quality=None, macro_block_size=2, output_params=options
        )
        encoder.send(None)
        try:
            for frame in _frames(draw, count):
                encoder.send(frame.crop((0, 0, width, height)).tobytes())
        finally:
            encoder.close()
        return file.read_bytes()


def _frames(draw: Draw, count: int) -> Iterator[Image.Image]:
    """Draw on several cores, only a few frames ahead of the encoder."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, count, 2 * threads):
            yield from pool.map(draw, range(first, min(first + 2 * threads, count)))


def _shades(*colors: palette.Color) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
    return (np.array(colors)[:, None] * np.linspace(0.5, 1, 32)[:, None]).astype(np.uint8)
