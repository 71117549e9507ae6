"""`mocap2e1 export`."""

from pathlib import Path

from mocap2e1.cli.common import Output, say
from mocap2e1.errors import FileError
from mocap2e1.exchange import Format, export_entry
from mocap2e1.library import is_library, locate


def run(
    path: Path, /, *, format: Format = "mujoco", output: Output, retargeted: bool = False
) -> int:
    """Write motions for other tools, one folder per motion.

    Args:
        path: LIBRARY, of which all but the rejected entries are written, or LIBRARY/NAME.
        format: The layout of the files.
        output: Where the folders go.
        retargeted: Write the kinematic motion, also of entries that have a refined one.
    """
    if not (located := locate(path)):
        cause = (
            "this is neither a library nor an entry"
            if path.exists()
            else "there is no such library"
        )
        raise FileError(path, cause, "`mocap2e1 convert` makes one")
    library, names = located
    status, written = 0, 0
    for name in names:
        try:
            entry = library.load(name)
        except FileError as error:
            say(f"error: {error}")
            status = 1
            continue
        if entry.verdict == "reject" and is_library(path):
            say(f"{name} is left out: it was rejected.")
            continue
        if not entry.refined and not retargeted:
            say(f"{name} is unrefined: its motion is kinematic, and may not be physical.")
        print(export_entry(entry, format, output, retargeted=retargeted))
        written += 1
    if not written and not status:
        raise FileError(path, "it has no entry to export")
    return status
