"""Pictures as png, gif and mp4 files."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image


def png_bytes(image: Image.Image) -> bytes:
    file = BytesIO()
    image.save(file, "png", compress_level=3)
    return file.getvalue()


def gif_bytes(frames: Iterator[Image.Image], fps: float) -> bytes:
    """Encode with the first frame's colours throughout, so that nothing flickers."""
    file, first = BytesIO(), next(frames).quantize(255)
    rest = (frame.quantize(palette=first, dither=Image.Dither.NONE) for frame in frames)
    first.save(file, "gif", save_all=True, append_images=rest, duration=1000 / fps, loop=0)
    return file.getvalue()


def mp4_bytes(frames: Iterator[Image.Image], fps: float) -> bytes:
    from imageio_ffmpeg import write_frames

    first = next(frames)
    every: Iterable[Image.Image] = chain([first], frames)
    with TemporaryDirectory() as folder:
        file = Path(folder, "video.mp4")
        options = ["-crf", "20", "-preset", "veryfast", "-movflags", "+faststart"]
        encoder = write_frames(
            file, first.size, fps=fps, quality=None, macro_block_size=2, output_params=options
        )
        encoder.send(None)
        try:
            for frame in every:
                encoder.send(frame.tobytes())
        finally:
            encoder.close()
        return file.read_bytes()
