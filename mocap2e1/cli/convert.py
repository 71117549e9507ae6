"""`mocap2e1 convert`."""

from pathlib import Path
from typing import Annotated

from mocap2e1.cli.common import Flag, Output, one_or_more
from mocap2e1.cli.pipeline import ConvertOptions, convert
from mocap2e1.cli.reporting import Reporter


def run(
    clips: Annotated[list[Path], one_or_more("CLIP", Path)],
    /,
    *,
    output: Output,
    json: Flag = False,
    conversion: ConvertOptions,
) -> int:
    """Read clips, retarget them to the E1, make them physical, and file them in a library.

    Converting again skips finished work. A clip that fails is reported, and the rest go on.

    Args:
        clips: Mocap files, other tools' motions of the E1, or folders of them.
        output: The library. It is made if it does not exist.
        json: Print the outcomes as one JSON list.
    """
    with Reporter(json=json) as reporter:
        outcomes = convert(clips, output, conversion, reporter)
    return reporter.conclude(outcomes, output)
