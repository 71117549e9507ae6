"""`mocap2e1 view`."""

from pathlib import Path
from typing import Annotated

from mocap2e1.cli.common import one_or_more
from mocap2e1.mocap import ReadOptions


def run(
    paths: Annotated[list[Path], one_or_more("PATH", Path)],
    /,
    *,
    port: int = 8080,
    clip: ReadOptions,
) -> None:
    """Look at motions in the browser, curate a library, or drive a policy. Ctrl-C stops it.

    Args:
        paths: Clip files, libraries, entries, recorded episodes and runs.
        port: To listen on, on loopback. If it is taken, the next free one is used; 0 means any.
        clip: How to read clip files.
    """
    from mocap2e1.viz import view

    view(paths, port=port, options=clip)
