"""The viewer in headless Chromium. It draws on the CPU, so the window is small."""

import os
import shutil
import socket
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from mocap2e1.viz import Viewer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 60_000  # ms

pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs `chromium` on the PATH"
)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        options = ["--enable-unsafe-swiftshader"]
        with playwright.chromium.launch(executable_path=CHROMIUM, args=options) as browser:
            yield browser


@pytest.fixture
def page(browser):
    """A tab that must meet no script error, and ask for nothing beyond loopback."""
    with browser.new_page(viewport={"width": 900, "height": 560}) as page:
        page.set_default_timeout(PATIENCE)
        errors, asked = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: asked.append(request.url))
        yield page
    assert errors == []
    assert [
        url for url in asked if not url.startswith(("http://127.0.0.1", "blob:", "data:"))
    ] == []


def scrub(page, share):
    box = page.wait_for_function(
        "document.querySelector('.window')?.getBoundingClientRect().toJSON()"
    ).json_value()
    page.mouse.move(box["x"] + 2, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + 5, steps=2)
    page.mouse.up()
    expect(page.locator(".time")).to_have_attribute("data-frame", str(round(100 * share)))


def canvas(page):
    """Return the scene's (H, W, 4) pixels. Where nothing is drawn they are transparent."""
    url = page.evaluate("""async () => {
        for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame);
        return document.querySelector("canvas[data-engine]").toDataURL();
    }""")
    return np.asarray(Image.open(BytesIO(b64decode(url.split(",")[1]))).convert("RGBA"), int)


def count(pixels, kind):
    red, green, blue, alpha = np.moveaxis(pixels, -1, 0)
    kinds = {
        "robot": (red > 150) & (np.abs(red - blue) < 25),  # its white shell
        "human": (green > red + 60) & (green > blue + 15),
        "box": (red > blue + 25) & (green > blue + 15),
    }
    return (kinds[kind] & (alpha == 255)).sum()


def test_load_scrub_and_switch_entry(page, library, markup):
    with Viewer([library.path], port=0) as viewer:
        page.goto(f"{viewer.url}/?fixedDpr=1")  # else viser shrinks a slow canvas
        page.wait_for_function("document.querySelector('.time')?.dataset.frame > 20")  # it plays
        scrub(page, 0.1)
        early = canvas(page)
        assert count(early, "human") > 100
        assert count(early, "box") < 50

        page.keyboard.press("1")
        expect(page.get_by_role("button", name="human")).to_have_attribute("aria-pressed", "false")
        early = canvas(page)
        scrub(page, 0.9)
        late = canvas(page)
        assert count(late, "human") == 0
        assert count(late, "robot") > 1000
        assert (np.abs(late - early).max(axis=2) > 60).sum() > 200  # the arms have risen

        page.get_by_title("c_broken").click()
        expect(page.locator(".placard")).to_contain_text("has 2 bytes")
        assert count(canvas(page), "robot") == 0

        page.keyboard.press("ArrowUp")
        page.get_by_role("button", name="failed it falls").click()
        expect(page.locator(".time")).to_have_attribute("data-frame", "40")
        alone = canvas(page)
        assert count(alone, "box") > 500
        for shown in (True, False):  # the box moves to a lane, and back
            page.keyboard.press("1")
            expect(page.get_by_role("button", name="human", pressed=shown)).to_be_visible()
        assert (np.abs(canvas(page) - alone).max(axis=2) > 60).mean() < 0.02
        expect(page.locator(".chip.tag")).to_have_text(["vault", markup])
        expect(page.locator("#intruder")).to_have_count(0)


def test_curate_undo_and_reconnect(page, library):
    with Viewer([library.path], port=0) as viewer:
        page.goto(viewer.url)
        scrub(page, 0.5)
        page.get_by_role("button", name="Reject", exact=True).click()
        page.get_by_label("Class", exact=True).select_option("low")
        page.keyboard.press("]")
        page.get_by_role("button", name="Trim to 0.00-1.00 s").click()
        expect(page.locator(".toast")).to_contain_text("Trimmed a_wave")
        edited = library.summary("a_wave")
        assert (edited.verdict, edited.terrain_class, edited.frames) == ("reject", "low", 51)
        page.keyboard.press("u")
        expect(page.locator(".toast")).to_contain_text("Undid")
        assert library.summary("a_wave").frames == 101
    expect(page.locator("#offline")).to_be_visible()

    library.edit("a_wave", verdict=None)
    history = library.history()
    with Viewer([library.path], port=viewer.port):
        expect(page.locator(".chip.rejected")).to_have_count(0)
        expect(page.locator("#offline")).to_be_hidden()
        scrub(page, 0.2)
    assert library.history() == history  # no edit was sent a second time


def test_a_link_cannot_point_the_page_at_another_server(browser, library):
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        Viewer([library.path], port=0) as viewer,
        browser.new_page(viewport={"width": 400, "height": 300}) as page,
    ):
        page.goto(f"{viewer.url}/?websocket=ws://127.0.0.1:{other.getsockname()[1]}")
        page.locator("canvas").first.wait_for(timeout=PATIENCE)
        other.settimeout(4)
        with pytest.raises(TimeoutError):
            other.accept()
