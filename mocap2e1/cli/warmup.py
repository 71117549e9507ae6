"""Compiles the numerical code of a conversion and caches it, so that no first clip waits for it.

`make install` runs this: `python -m mocap2e1.cli.warmup`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from mocap2e1.cli.pipeline import ConvertOptions, convert
from mocap2e1.errors import UserError
from mocap2e1.mocap.synthetic import write_walk_bvh


def warm_up() -> None:
    with TemporaryDirectory() as scratch:
        write_walk_bvh(clip := Path(scratch, "box.bvh"), box_height=0.3)
        for outcome in convert(clip, Path(scratch, "library"), ConvertOptions(refine=False)):
            if not outcome.ok:
                raise UserError(outcome.message)


if __name__ == "__main__":
    warm_up()
