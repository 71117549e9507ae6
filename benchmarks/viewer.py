"""How soon the viewer shows a motion, and how fast it scrubs, beside a bare viser scene.

    python benchmarks/viewer.py [--repeats N] [--only entr]

It needs Linux and `chromium`. Headless, that draws on the CPU, which is the worst case.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tyro
from playwright.sync_api import Browser, sync_playwright

from mocap2e1.cli import main as mocap2e1
from mocap2e1.contacts import Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.labels import labelled
from mocap2e1.library import Entry, Library
from mocap2e1.mocap.synthetic import write_walk_bvh
from mocap2e1.motion import Motion
from mocap2e1.robot.kinematics import velocities
from mocap2e1.units import FPS, Floats

SEEKS = 7
STEPS = ("to the address", "then to the picture", "one seek")
CLOCKS = ("wall", "server CPU", "browser CPU")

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

# Reading a pixel waits for all drawing so far.
DRAWN = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    const gl = document.querySelector("canvas[data-engine]").getContext("webgl2");
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}"""

# Presses on the timeline, and waits out the browser frame that shows the pose.
SEEK = """async (share) => {
    const frame = () => document.querySelector(".time").dataset.frame;
    const before = frame();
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
def serving(arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield server
        finally:
            server.kill()


def measure(browser: Browser, arguments: list[str]) -> Floats:
    """Return the (3, 3) seconds of `STEPS` on `CLOCKS`."""
    processes = browser.new_browser_cdp_session()

    def clocks() -> Floats:
        fields = Path(f"/proc/{server.pid}/stat").read_text().split()
        found = processes.send("SystemInfo.getProcessInfo")["processInfo"]
        own = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        return np.array([time.perf_counter(), own, sum(process["cpuTime"] for process in found)])

    with browser.new_page(viewport={"width": 1000, "height": 600}) as page:
        page.set_default_timeout(120_000)
        with serving(arguments) as server:
            assert server.stdout
            started = clocks()
            url = server.stdout.readline().decode().strip()
            listening = clocks()
            page.goto(url)
            page.wait_for_function("document.querySelector('.time')")
            page.evaluate(DRAWN)
            shown = clocks()
            page.keyboard.press("ArrowRight")
            page.wait_for_function("!document.body.textContent.includes('Checking')")
            seeks = []
            for share in np.random.default_rng(0).permutation(np.linspace(0.05, 0.95, SEEKS)):
                page.wait_for_timeout(500)
                before = clocks()
                page.evaluate(SEEK, round(float(share), 3))
                seeks.append(clocks() - before)
    return np.array([listening - started, shown - listening, np.median(seeks, axis=0)])


def main(repeats: int = 3, only: str = "") -> None:
    """Print each case's best of so many runs, and its ratio to bare viser's.

    Args:
        repeats: How often to run each case.
        only: Run just bare viser and the cases whose names hold this.
    """
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        cases, chromium = make_cases(Path(folder)), shutil.which("chromium")
        cases = {name: case for name, case in cases.items() if only in name or "bare" in name}
        options = ["--enable-unsafe-swiftshader"]
        with playwright.chromium.launch(executable_path=chromium, args=options) as browser:
            runs = [[measure(browser, case) for case in cases.values()] for _ in range(repeats)]
    best = np.min(runs, axis=0)
    for step, title in enumerate(STEPS):
        print(f"\n{title:20}" + "".join(f"{clock:>17}" for clock in CLOCKS))
        for case, times in zip(cases, best[:, step], strict=True):
            cells = zip(times, times / np.maximum(best[0, step], 0.01), strict=True)
            print(f"{case:20}" + "".join(f"{spent:8.2f} s {ratio:5.1f}x" for spent, ratio in cells))


if __name__ == "__main__":
    tyro.cli(main)
