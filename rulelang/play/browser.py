"""Opens the workbench in the user's browser."""

import html
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_REDIRECT = """\
<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={address}">
<title>rulelang workbench</title>
<a href="{address}">Open the workbench</a>
"""


@contextmanager
def browsing(address: str, is_secret: bool) -> Iterator[None]:
    """Anyone on this computer can read a browser's command line, so a secret address isn't put
    there. The browser is given a file that leads to it, in a folder that only this user can open.
    """
    if not is_secret:
        _open(address)
        yield
        return
    with tempfile.TemporaryDirectory(prefix="rulelang-", ignore_cleanup_errors=True) as folder:
        page = Path(folder, "workbench.html")
        page.write_text(_REDIRECT.format(address=html.escape(address)), "utf-8")
        _open(page.as_uri())
        yield


def _open(address: str) -> None:
    # Some browsers' commands don't return until their window is closed.
    threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
