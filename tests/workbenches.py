"""Starts the workbench in its two forms, and a browser for it. The benchmark uses these too."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

PLAY = [sys.executable, "-m", "rulelang", "play"]
#: The folder of the npm package. The browser tests run only if it is set, and then never skip.
PYODIDE = os.environ.get("RULELANG_PYODIDE")


@contextmanager
def local(*arguments):
    """Gives the address of a running `rulelang play`."""
    command = [*PLAY, "--no-browser", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *message):
        pass


@contextmanager
def exported(folder, *arguments, pyodide=PYODIDE):
    """Gives the address of an export, in a subfolder of a file host that sets no headers."""
    own_copy = ["--pyodide", pyodide] if pyodide else []
    subprocess.run(
        [*PLAY, "--export", folder / "site", *own_copy, *arguments], check=True, capture_output=True
    )
    handler = partial(_QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/site/"
        finally:
            host.shutdown()


@contextmanager
def chromium():
    """A headless browser that can reach nothing but loopback."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "Put chromium on PATH, or set CHROMIUM to it."
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=offline)


def select(page, old, after=""):
    """Selects the text `old` in the editor, where it first follows `after`."""
    page.locator("textarea").evaluate(
        """(area, [old, after]) => {
            const found = area.value.indexOf(after + old);
            if (found < 0) throw new Error(`no ${after + old} in the rules`);
            area.focus();
            area.setSelectionRange(found + after.length, found + after.length + old.length);
        }""",
        [old, after],
    )
