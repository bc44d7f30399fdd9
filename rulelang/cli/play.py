"""`rulelang play`"""

import os
import shlex
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from rulelang.cli import arguments
from rulelang.cli.failures import require_extra, writing
from rulelang.limits import Limits
from rulelang.loader import bundled
from rulelang.names import printable
from rulelang.play.browser import browsing
from rulelang.play.opened import OpenedFile
from rulelang.play.site import FIRST_SYSTEM


@click.command("play")
@click.argument("rules", default=FIRST_SYSTEM)
@click.option(
    "--port",
    type=arguments.whole(0, 65535),
    metavar="N",
    help="The port to use. [default: 8620, or the next free]",
)
@click.option("--no-browser", is_flag=True, help="Print the address, and don't open it.")
@click.option(
    "--export",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the page as a static site, which any file host can serve.",
)
@click.option(
    "--pyodide",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="With --export: copy Pyodide from this folder, so that the site needs no other host.",
)
@arguments.limit_option
def command(
    rules: str,
    port: int | None,
    no_browser: bool,
    folder: Path | None,
    pyodide: Path | None,
    limits: Limits,
) -> None:
    """Edit rules in the browser, and watch the odds move.

    RULES is a bundled name, or a file that the page's Save button writes back to.
    """
    if pyodide and not folder:
        raise click.UsageError("--pyodide goes with --export.")
    if folder and port is not None:
        raise click.UsageError("--export starts no server, so it takes no --port.")
    opened = None if rules in bundled() else OpenedFile(rules, limits)
    start = FIRST_SYSTEM if opened else rules
    if folder:
        _export(folder, start, opened, limits, pyodide)
    else:
        _serve(port, start, opened, limits, no_browser)


def _export(
    folder: Path, start: str, opened: OpenedFile | None, limits: Limits, pyodide: Path | None
) -> None:
    from rulelang.play.export import export

    with writing(folder):
        export(folder, start, opened, limits, pyodide)
    click.echo(printable(f"Wrote the workbench to {folder}. Put it on any file host, or try it:"))
    click.echo(printable(f"  python -m http.server -b 127.0.0.1 -d {shlex.quote(str(folder))}"))


def _serve(
    port: int | None, start: str, opened: OpenedFile | None, limits: Limits, no_browser: bool
) -> None:
    require_extra("The workbench", "play", "starlette", "uvicorn")
    from rulelang.play import server

    try:
        listener = server.listen(port)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise click.ClickException(
            f"I can't use that port: {reason}. Try another --port."
        ) from None

    def announce(address: str) -> None:
        click.echo(f"The workbench is at {address}")
        click.echo("Press Ctrl+C to stop it.", err=True)
        if not no_browser:
            with suppress(OSError):  # the printed address still works
                until_stopped.enter_context(browsing(address, is_secret=opened is not None))

    with ExitStack() as until_stopped:
        try:
            server.serve(listener, start, opened, limits, announce)
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the key may be held down
