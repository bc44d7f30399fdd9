"""`rulelang lsp`"""

import sys

import click

from rulelang.cli import arguments
from rulelang.cli.failures import require_extra
from rulelang.limits import Limits


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # many editors pass it
@arguments.limit_option
def command(limits: Limits) -> None:
    """Run the language server, for an editor.

    The editor starts it, and talks to it over standard input and output.
    """
    require_extra("The language server", "lsp", "pygls")
    from rulelang.lsp.handlers import create_server
    from rulelang.lsp.stdio import serve

    if sys.stdin.isatty():
        click.echo("Waiting for an editor, which should start this itself. Ctrl+C stops.", err=True)
    serve(create_server(limits))
