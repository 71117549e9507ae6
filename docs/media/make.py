"""Make the documentation's picture and animation from one entry. It needs `chromium`.

python docs/media/make.py starter/NAME --at 2.4 --start 1 --end 5
"""

import shutil
from pathlib import Path

import tyro
from playwright.sync_api import sync_playwright

from mocap2e1.units import FPS
from mocap2e1.viz import Style, Viewer, render


def main(
    entry: Path,
    /,
    *,
    at: float,
    start: float | None = None,
    end: float | None = None,
    folder: Path = Path(__file__).parent,
) -> None:
    """Write `viewer.png`, paused `at` so many seconds, and `stages.gif`, from `start` to `end`."""
    style = Style(start=start, end=end, height=220, show=("contacts",))
    render(entry, folder / "stages.gif", style)
    with Viewer([entry.parent], port=0) as viewer, sync_playwright() as playwright:
        chromium, options = shutil.which("chromium"), ["--enable-unsafe-swiftshader"]
        with playwright.chromium.launch(executable_path=chromium, args=options) as browser:
            page = browser.new_page(viewport={"width": 1400, "height": 820})
            page.set_default_timeout(120_000)
            page.goto(f"{viewer.url}/?fixedDpr=1")
            page.get_by_title("Pause").click()  # drawing on the CPU is slow
            page.get_by_title(entry.name, exact=True).click()
            page.get_by_role("heading", name=entry.name, exact=True).wait_for()
            track = page.locator(".window")
            share = round(at * FPS) / int(track.get_attribute("data-last") or 1)
            page.mouse.click(*track.evaluate(_POINT, share))
            page.locator(f'.time[data-frame="{round(at * FPS)}"]').wait_for()
            page.get_by_text("Checking…").wait_for(state="detached")
            page.wait_for_timeout(2000)
            page.screenshot(path=folder / "viewer.png")


_POINT = """(track, share) => {
    const { left, top, width } = track.getBoundingClientRect();
    return [left + share * width, top + 5];
}"""

if __name__ == "__main__":
    tyro.cli(main)
