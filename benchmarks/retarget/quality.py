"""Retargets every clip under a folder, and prints the worst and the median of each measure."""

from pathlib import Path

import numpy as np
import tyro
from report import figure, print_table, title
from takes import every_stretch

from mocap2e1.retarget import retarget
from mocap2e1.robot import e1

_MEASURES = (
    *("penetration", "self_penetration", "skating", "support_gap", "contact_kept", "range_use"),
    *("speed_use", "sole_tilt", "limb_error", "off_balance", "jitter", "source_jitter"),
)


def main(clips: Path, /) -> None:
    """Exit with status 1 if any stretch misses a target."""
    found, misses, frames = {}, [], 0
    for name, stretch in every_stretch(clips):
        fitted = retarget(stretch.human, stretch.contacts, stretch.terrain, e1())
        gap = abs(fitted.measures["support"] - fitted.measures["source_support"])
        found[name], frames = fitted.measures | {"support_gap": gap}, frames + len(fitted.motion)
        misses += [f"{name}: {fault}" for fault in fitted.faults]
    rows = []
    for key in _MEASURES:
        worst = (min if key == "contact_kept" else max)(found, key=lambda name: found[name][key])
        median = {key: float(np.median([measures[key] for measures in found.values()]))}
        rows.append([title(key), figure(median, key), figure(found[worst], key), worst])
    print(f"\n{len(found)} stretches, {frames} frames\n")
    print_table(["measure", "median", "worst", "where"], rows)
    excess = np.array([m["jitter"] - m["source_jitter"] for m in found.values()])
    print(
        f"More jitter than the source in {sum(excess > 0)}, by {1000 * excess.max():.2f} mm at most"
    )
    if misses:
        raise SystemExit("\n".join(misses))


if __name__ == "__main__":
    tyro.cli(main)
