"""The options that `odds` and `fight` share."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from rulelang.cli import arguments
from rulelang.cli.arguments import F
from rulelang.cli.failures import require_extra
from rulelang.diagnostics import Diagnostic, RuleError

_PICTURES = ("png", "svg", "pdf")


def _picture_path(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Checked before the work, which may be long."""
    if path is None:
        return None
    if path.suffix.lower()[1:] not in _PICTURES:
        raise click.BadParameter("The file's name must end in .png, .svg or .pdf.")
    require_extra("`--plot`", "plot", "matplotlib")
    # A notebook's commands inherit its backend, which matplotlib refuses unless it is installed
    # here too. Writing a file needs none.
    os.environ.pop("MPLBACKEND", None)
    if not os.path.isdir(path.parent):
        raise RuleError(
            Diagnostic(
                "no-such-folder", f"There is no folder `{path.parent}` to put the picture in."
            )
        )
    return path


def shared_options(stat_help: str) -> Callable[[F], F]:
    options = [
        click.argument("words", nargs=-1, required=True, metavar="RULES... [NAME=VALUE]..."),
        click.option(
            "--by",
            multiple=True,
            metavar="NAME[=VALUES]",
            help="Try each value of an input or option: armor, armor=leather,plate_mail or "
            "attack_bonus=0..10. Two make a grid.",
        ),
        click.option("--stat", "stats", multiple=True, metavar="STAT", help=stat_help),
        arguments.procedure_option,
        arguments.rolled_option,
        arguments.format_option("markdown", "csv", "json"),
        click.option("--exact", is_flag=True, help="Show fractions in place of decimals."),
        click.option("--all", "every_row", is_flag=True, help="Don't shorten long tables."),
        click.option(
            "--plot",
            type=click.Path(dir_okay=False, path_type=Path),
            metavar="FILE",
            callback=_picture_path,
            help="Also draw it, as .png, .svg or .pdf.",
        ),
        click.option(
            "--trials",
            type=click.IntRange(min=2, max=10**12),
            metavar="N",
            help="Estimate by rolling N times, if it is too large to be exact.",
        ),
        arguments.seed_option,
        arguments.limit_option,
    ]

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
