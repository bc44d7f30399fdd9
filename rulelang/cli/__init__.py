"""The `rulelang` command. Each subcommand is the `command` of the module of its name."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from rulelang.cli.terminal import print_diagnostics
from rulelang.diagnostics import RuleError

_COMMANDS = (
    *("resolve", "odds", "fight", "show", "check"),
    *("fmt", "diff", "new", "play", "serve", "lsp"),
)
_INTERRUPTED = 130


class _Commands(click.Group):
    """Imports only the subcommand that runs, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"rulelang.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        try:
            return super().invoke(ctx)
        except RuleError as error:
            print_diagnostics(error.diagnostics)
            ctx.exit(1)
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rulelang")
def cli() -> None:
    """Write tabletop armor and damage rules, see why a blow did what it did, and get exact odds.

    RULES is a bundled name, such as armor-value, or the path of a .rules file. To begin, try:

    \b
      rulelang show
      rulelang resolve armor-value armor=leather weapon=mace
    """


def main() -> None:
    # Authors' text may have letters that the locale can't write.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Nearly all that a command makes lasts until it ends, so looking for garbage is mostly wasted.
    gc.set_threshold(200_000)
    try:
        cli(prog_name="rulelang")
    finally:
        gc.freeze()
