"""How soon the viewer shows a motion, and how fast it scrubs, beside a bare viser scene.

    python benchmarks/viewer.py [--repeats N]

It needs `chromium` on the PATH. Headless, that draws on the CPU, which is the worst case.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import tyro
from playwright.sync_api import Page, sync_playwright

from mocap2e1.cli import main as mocap2e1
from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.labels import labelled
from mocap2e1.library import Entry, Library
from mocap2e1.mocap.synthetic import write_walk_bvh
from mocap2e1.motion import Motion
from mocap2e1.robot.kinematics import velocities
from mocap2e1.units import FPS

SEEKS = 7

# One box, and a text field whose number moves the box and comes back as the clock.
BARE_VISER = """
import contextlib, io, threading, viser
with contextlib.redirect_stdout(io.StringIO()):
    server = viser.ViserServer("127.0.0.1", 0, verbose=False)
server.scene.add_grid("/floor", infinite_grid=True)
box, field = server.scene.add_box("/box", (200, 200, 200)), server.gui.add_text("frame", "0")
clock = server.gui.add_html('<p class="time" data-frame="0"></p>')

@field.on_update
async def _(event):
    box.position = (float(field.value), 0, 0)
    clock.content = f'<p class="time" data-frame="{field.value}"></p>'

print(f"http://127.0.0.1:{server.get_port()}", flush=True)
threading.Event().wait()
"""

DRAWN = "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame); }"

# Milliseconds from a press on the timeline to the end of the browser frame that shows its pose.
SEEK = """async (share) => {
    const frame = () => document.querySelector(".time").dataset.frame;
    const [before, start] = [frame(), performance.now()];
    const track = document.querySelector("[data-first]");
    if (track) {
        const { left, width } = track.getBoundingClientRect();
        for (const type of ["pointerdown", "pointerup"]) {
            const event = new PointerEvent(type, { bubbles: true, clientX: left + share * width });
            track.dispatchEvent(event);
        }
    } else {
        const field = document.querySelector(`input[value="${before}"]`);
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, share);
        field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    while (frame() === before) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def three_stages(walk: Entry, frames: int) -> Entry:
    """Return the walk repeated to a length, with stand-in labels, so that three actors show."""
    assert walk.human and walk.contacts
    index = np.arange(frames) % len(walk.retargeted)
    qpos = walk.retargeted.qpos[index]
    states = {"qpos": qpos, "qvel": velocities(qpos), "ctrl": qpos[:, 7:], "torque": qpos[:, 7:]}
    return replace(
        walk,
        retargeted=Motion(qpos),
        human=HumanMotion(walk.human.positions[index]),
        contacts=Contacts(walk.contacts.touching[index]),
        refined=labelled(
            walk.robot, walk.terrain, **states, contact_force=np.zeros((frames, 25, 3))
        ),
    )


def make_cases(folder: Path) -> dict[str, list[str]]:
    """Write the libraries and the clip, and return Python's arguments for each case."""
    write_walk_bvh(folder / "walk.bvh")
    write_walk_bvh(folder / "long.bvh", steps=1100)
    mocap2e1(["convert", str(folder / "walk.bvh"), "-o", str(folder / "walk"), "--no-refine"])
    walk = Library.open(folder / "walk").load("walk")
    for name, seconds in (("one", 5), ("many", 5), ("long", 600)):
        Library.create(folder / name).add(three_stages(walk, seconds * FPS + 1))
    for number in range(999):
        shutil.copytree(folder / "many/walk", folder / f"many/walk_{number}")
    paths = {
        "1 entry of 5 s": "one",
        "1,000 entries": "many",
        "10-minute entry": "long",
        "10-minute BVH": "long.bvh",
    }
    view = ["-m", "mocap2e1", "view", "--port", "0"]
    return {"bare viser": ["-c", BARE_VISER]} | {
        case: [*view, str(folder / path)] for case, path in paths.items()
    }


@contextmanager
def serving(arguments: list[str]) -> Iterator[str]:
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().decode().strip()
        finally:
            server.kill()


def measure(page: Page, arguments: list[str]) -> tuple[float, float, float]:
    """Return the seconds to the address, from there to the first picture, and for one seek."""
    started = time.perf_counter()
    with serving(arguments) as url:
        listening = time.perf_counter()
        page.goto(url)
        page.wait_for_function("document.querySelector('.time')", timeout=120_000)
        page.evaluate(DRAWN)
        shown = time.perf_counter()
        page.keyboard.press("ArrowRight")
        page.wait_for_function("!document.body.textContent.includes('Checking')", timeout=120_000)
        seeks = []
        for share in np.random.default_rng(0).permutation(np.linspace(0.05, 0.95, SEEKS)):
            page.wait_for_timeout(400)
            seeks.append(page.evaluate(SEEK, round(float(share), 3)) / 1000)
    return listening - started, shown - listening, median(seeks)


def main(repeats: int = 3) -> None:
    """Print each case's best of so many runs, and its ratio to bare viser's."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        cases = make_cases(Path(folder))
        runs: dict[str, list[tuple[float, float, float]]] = {case: [] for case in cases}
        options = ["--enable-unsafe-swiftshader"]
        with playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=options
        ) as b:
            for case in [*cases] * repeats:
                with b.new_page(viewport={"width": 1000, "height": 600}) as page:
                    runs[case].append(measure(page, cases[case]))
    best = {case: np.min(times, axis=0) for case, times in runs.items()}
    print(f"{'':16}{'to the address':>18}{'to the picture':>18}{'a seek':>18}")
    for case, times in best.items():
        cells = zip(times, times / best["bare viser"], strict=True)
        print(f"{case:16}" + "".join(f"{seconds:9.3f} s {ratio:5.1f}x" for seconds, ratio in cells))


if __name__ == "__main__":
    tyro.cli(main)
