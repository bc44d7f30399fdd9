"""The `rulelang` command. Each subcommand is the `command` of the module of its name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from rulelang.cli.process import say_stopped
from rulelang.cli.terminal import print_diagnostics
from rulelang.diagnostics import Diagnostic, Fault, RuleError
from rulelang.names import listing, shorten, suggestion
from rulelang.version import __version__

_COMMANDS = (
    *("resolve", "odds", "fight", "audit", "show", "check"),
    *("fmt", "upgrade", "diff", "new", "import", "play", "serve", "lsp"),
)


class _Commands(click.Group):
    """Imports only the subcommand that runs, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = cmd_name + "_" * iskeyword(cmd_name)
        command: click.Command = import_module(f"rulelang.cli.{module}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["help"]:
            args = [*args[1:2], "--help"]
        if not (args or ctx.resilient_parsing):  # as Click does from 8.2
            click.echo(ctx.get_help(), err=True)
            ctx.exit(2)
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        with _reporting(ctx):
            return super().parse_args(ctx, args)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            known = f"The commands are {listing(_COMMANDS)}."
            hint = suggestion(args[0], _COMMANDS, known)
            raise click.UsageError(f"There is no command called `{shorten(args[0])}`. {hint}", ctx)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _reporting(ctx):
            return super().invoke(ctx)


@contextmanager
def _reporting(ctx: click.Context) -> Iterator[None]:
    """Every error is shown in one shape, Click's too. A `Fault` has no place in any file."""
    try:
        yield
    except (RuleError, Fault) as error:
        print_diagnostics((error.at(None) if isinstance(error, Fault) else error).diagnostics)
        ctx.exit(1)
    except click.ClickException as error:
        print_diagnostics([_diagnostic(error)])
        ctx.exit(error.exit_code)
    except KeyboardInterrupt:
        ctx.exit(say_stopped())


def _diagnostic(error: click.ClickException) -> Diagnostic:
    message, *hints = error.format_message().split("\n")
    if isinstance(error, click.UsageError) and error.ctx:
        takes_settings = "=VALUE" in error.ctx.get_usage()
        if isinstance(error, click.NoSuchOption) and takes_settings:
            name = shorten(error.option_name.lstrip("-"))
            hints.append(f"An input or option of the rules takes no dashes, as in `{name}=VALUE`.")
        hints.append(f"`{error.ctx.command_path} --help` says how to use it.")
    return Diagnostic("usage", message, hint="\n".join(hints))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Write tabletop armor and damage rules, see why a blow did what it did, and get exact odds.

    RULES is a bundled name, such as armor-value, or the path of a .rules file. To begin, try:

    \b
      rulelang show
      rulelang resolve armor-value armor=leather weapon=mace
    """
