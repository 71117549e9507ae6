"""From an entry to another tool's files."""

from collections.abc import Callable
from pathlib import Path

from mocap2e1.errors import UserError
from mocap2e1.exchange import amp, gmr, scenery, tables, tracking
from mocap2e1.exchange.formats import CSV_FPS, FORMATS, TERRAIN, Format
from mocap2e1.exchange.mujoco import write_mujoco
from mocap2e1.exchange.track import Track
from mocap2e1.library import Entry, write_folder
from mocap2e1.library.files import delete
from mocap2e1.units import FPS

_WRITERS: dict[Format, tuple[str, Callable[[Track, bool], bytes]]] = {
    "noetix-amp": (".txt", amp.write_amp),
    "noetix-csv": (".csv", tables.write_csv),
    "noetix-mimic": (".npz", tracking.write_mimic),
    "gmr": (".pkl", gmr.write_gmr),
    "mjlab-csv": (".csv", tables.write_csv),
    "mjlab": (".npz", tracking.write_mjlab),
    "holosoma": (".npz", tracking.write_holosoma),
}


def export_entry(
    entry: Entry,
    format: Format,
    output: Path | str,
    *,
    retargeted: bool = False,
    fps: int | None = None,
    waist_roll: bool = False,
) -> Path:
    """Write an entry's motion and its terrain into a folder, and return the motion's path.

    Args:
        entry: Its refined motion is written if it has one.
        format: `mujoco` gives the folder `output/NAME`, and the others one file `output/NAME.*`.
        output: It is made if it does not exist.
        retargeted: Write the kinematic motion even if there is a refined one.
        fps: By default 50, and 30 for a csv.
        waist_roll: Add the locked 24th joint, at zero. `noetix-csv` always has it.
    """
    output, motion = Path(output), entry.retargeted if retargeted else entry.motion
    if format not in FORMATS:
        raise UserError(f"There is no format {format!r}: use {', '.join(FORMATS)}.")
    if format == "mujoco":
        if waist_roll or fps not in (None, FPS):
            raise UserError(f"The mujoco format always has {FPS} frames a second, and 23 joints.")
        write_mujoco(output / entry.name, entry.robot, entry.terrain, motion)
        return output / entry.name
    suffix, write = _WRITERS[format]
    if fps is None:
        fps = CSV_FPS if suffix == ".csv" else FPS
    if not 10 <= fps <= 1000:
        raise UserError(f"--fps must be from 10 to 1000, not {fps}.")
    track = Track.of(entry.robot, entry.terrain, motion, fps)
    files = scenery.terrain_files(entry.name, entry.terrain)
    if not files:  # an earlier export's obstacles would be taken for this motion's
        for ending in (".obj", ".urdf", ""):
            delete(output / f"{entry.name}{TERRAIN}{ending}")
    if not (waist_roll or format.startswith("noetix")):
        files["e1.xml"] = scenery.robot_mjcf(entry.robot)
    files[entry.name + suffix] = write(track, waist_roll or format == "noetix-csv")
    write_folder(output, files)
    return output / (entry.name + suffix)
