"""`rulelang lsp`"""

import sys
from importlib.util import find_spec

import click

from rulelang.cli import arguments
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.limits import Limits


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # many editors pass it
@arguments.limit_option
def command(limits: Limits) -> None:
    """Run the language server, for an editor to talk to over standard input and output."""
    if not find_spec("pygls"):
        raise RuleError(
            Diagnostic(
                "The language server needs the `lsp` extra, which isn't installed.",
                hint='In the folder that you installed rulelang from, run:\n  pip install ".[lsp]"',
            )
        )
    from rulelang.lsp.server import create_server

    if sys.stdin.isatty():
        click.echo("Waiting for an editor, which should start this itself. Ctrl+D stops.", err=True)
    create_server(limits).start_io()
