"""Starts the workbench in its two forms, and browsers for it. The benchmark uses these too."""

import base64
import json
import os
import shutil
import subprocess
import sys
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

PLAY = [sys.executable, "-m", "rulelang", "play"]
#: The folder of the npm package. The browser tests run only if it is set, and then never skip.
PYODIDE = os.environ.get("RULELANG_PYODIDE")
BROWSERS = ("chromium", "firefox")
MEAN = "#odds[aria-busy=false] .headline:first-child strong"
AREA = "#editor textarea"
BUSY = ".card[aria-busy=true]:visible"
WIDE = {"width": 1440, "height": 900}


@contextmanager
def local(*arguments, port=0):
    """Gives the address of a running `rulelang play`."""
    command = [*PLAY, "--no-browser", "--port", str(port), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


class _QuietHandler(SimpleHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # the page has gone elsewhere
            super().handle()

    def log_message(self, *message):
        pass


def export(folder, *arguments, pyodide=PYODIDE):
    own_copy = ["--pyodide", pyodide] if pyodide else []
    subprocess.run(
        [*PLAY, "--export", folder / "site", *own_copy, *arguments], check=True, capture_output=True
    )


@contextmanager
def exported(folder, *arguments, pyodide=PYODIDE):
    """Gives the address of an export, in a subfolder of a file host that sets no headers."""
    export(folder, *arguments, pyodide=pyodide)
    handler = partial(_QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/site/"
        finally:
            host.shutdown()


@contextmanager
def browsers():
    """Gives a function from "chromium" or "firefox" to that browser, which it starts once."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield cache(lambda name: {"chromium": _chromium, "firefox": _firefox}[name](driver))


def _program(variable, *names):
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    assert path, f"Put {names[0]} on PATH, or set {variable} to it."
    return path


def _chromium(driver):
    """Headless, and able to reach nothing but loopback."""
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return driver.chromium.launch(executable_path=_program("CHROMIUM", "chromium"), args=offline)


def _firefox(driver):
    """The stock browser, through WebDriver BiDi. Playwright's usual Firefox is a patched build."""
    return driver.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("FIREFOX", "firefox-esr", "firefox"),
        firefox_user_prefs={"network.proxy.type": 0, "network.dns.disabled": True},
    )


def until(page, condition):
    """Playwright's own wait needs `eval`, which the page forbids."""
    deadline = time.monotonic() + 120
    while not page.evaluate(condition):
        assert time.monotonic() < deadline, condition
        page.wait_for_timeout(10)


def fragment(name, text, **more):
    """A share link's, as every release has written it."""
    packed = zlib.compress(json.dumps({"name": name, "text": text, **more}).encode())
    return "#rules=" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def select(page, old, after=""):
    """Selects the text `old` in the editor, where it first follows `after`."""
    page.locator(AREA).evaluate(
        """(area, [old, after]) => {
            const found = area.value.indexOf(after + old);
            if (found < 0) throw new Error(`no ${after + old} in the rules`);
            area.focus();
            area.setSelectionRange(found + after.length, found + after.length + old.length);
        }""",
        [old, after],
    )
