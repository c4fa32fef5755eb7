"""Serves web/dist from a path below the root, and works the page in Chromium by the labels of its widgets."""

import functools
import http.server
import os
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
FLAGS = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"]
# A software adapter on a busy machine may take longer over a shader than Chromium waits for a card.
FLAGS += ["--disable-gpu-watchdog"]
PATIENCE = 240_000


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=ROOT / "web"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/dist/"
    server.shutdown()


@pytest.fixture(scope="session")
def browser():
    """Gives a browser for a pixel density. One that only emulates a density still sizes a canvas by its own."""
    with sync_playwright() as playwright:
        # Without the system's Chromium, it is the one that `playwright install chromium` fetches.
        launch = functools.partial(
            playwright.chromium.launch, executable_path=os.environ.get("CHROMIUM", shutil.which("chromium"))
        )
        yield functools.cache(lambda density: launch(args=[*FLAGS, f"--force-device-scale-factor={density}"]))


class Visitor:
    def __init__(self, browser, site, phone):
        size = {"width": 390, "height": 760} if phone else {"width": 1024, "height": 600}
        self.context = browser(1 + phone).new_context(
            viewport=size, has_touch=phone, is_mobile=phone, device_scale_factor=1 + phone
        )
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page, self.site, self.phone, self.complaints = self.context.new_page(), site, phone, []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("console", lambda line: line.type in ("error", "warning") and self.complaints.append(line.text))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("request", lambda request: request.url.startswith(site) or self.complaints.append(request.url))

    def open(self, fragment=""):
        self.page.goto("about:blank")
        self.page.goto(f"{self.site}?inspect{fragment}")

    def texts(self):
        return [widget["text"] for widget in self.page.evaluate("widgets")]

    def find(self, pattern):
        """Waits for a widget whose whole text matches."""
        search = """pattern => !document.querySelector('button').hidden
            || globalThis.widgets?.findLast(widget => new RegExp(`^(${pattern})$`, 's').test(widget.text))"""
        found = self.page.wait_for_function(search, arg=pattern, polling=100).json_value()
        assert found is not True, self.page.inner_text("#message")
        return found

    def frames(self, count):
        for _ in range(count):
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def touch(self, x, y):
        if self.phone:
            self.page.touchscreen.tap(x, y)
        else:
            self.page.mouse.move(x, y)
            self.frames(2)
            self.page.mouse.click(x, y)
        self.frames(3)

    def press(self, pattern, right=0, down=0):
        # Panels slide into place.
        box = None
        while box != (box := self.find(pattern)["box"]):
            self.frames(3)
        self.touch((box[0] + box[2]) / 2 + right, (box[1] + box[3]) / 2 + down)

    def build_sun_and_earth(self):
        self.open("#scene=figure-eight")
        for label in ["Pause", "Scenes", "Empty space"]:
            self.press(label)
        self.find("Red dwarf")
        self.press("Sky")
        self.press("Earth")
        self.press("Sky", right=-100)


@pytest.fixture
def visit(browser, site):
    visitors = []
    yield lambda phone=False: visitors.append(Visitor(browser, site, phone)) or visitors[-1]
    for visitor in visitors:
        visitor.context.close()
    # Chromium says this of a touch that arrives while a slow adapter keeps the page busy.
    late_touch = "Ignored attempt to cancel a touch"
    assert [line for visitor in visitors for line in visitor.complaints if not line.startswith(late_touch)] == []
