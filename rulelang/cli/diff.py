"""`rulelang diff`"""

import click
from attrs import evolve

from rulelang.analysis.diff.compare import compare
from rulelang.cli import arguments, terminal
from rulelang.cli.documents import print_document
from rulelang.cli.revisions import load_side
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.limits import Limits
from rulelang.names import choices, shorten
from rulelang.report.diff.data import diff_data
from rulelang.report.diff.page import diff_document


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("-p", "--procedure", metavar="NAME", help="Compare only this one. [default: all]")
@arguments.of_option("The output or track to rank by.")
@click.option("--all", "show_all", is_flag=True, help="List every change and every figure.")
@arguments.format_option("markdown", "json", help="markdown suits a pull request.")
@arguments.limit_option
def command(
    old: str,
    new: str,
    settings: tuple[str, ...],
    procedure: str | None,
    of: list[str],
    show_all: bool,
    form: str,
    limits: Limits,
) -> None:
    """Show what changed in the rules, and what that does to play.

    OLD and NEW are each a bundled name, a file, or REVISION:PATH to read a file and its bases from
    git. NAME=VALUE sets an input, track or option on both sides.

    \b
      rulelang diff armor-value house.rules
      rulelang diff HEAD:house.rules house.rules aim=head
    """
    given = arguments.settings_from(settings)
    (before, mended), (after, more) = load_side(old, limits), load_side(new, limits)
    terminal.print_warnings(after)
    pipelines = [after[procedure]] if procedure else after.values()
    known = {key: None for pipeline in pipelines for key in pipeline.outputs}
    for key in of:
        if key not in known:
            message = f"There is no output or track called `{shorten(key)}`."
            hint = choices(key, known, "The new rules have")
            raise RuleError(Diagnostic("unknown-output", message, hint=hint))
    diff = evolve(compare(before, after, given, procedure), upgraded=mended + more)
    if form == "json":
        terminal.print_json(diff_data(diff, of))
    else:
        print_document(diff_document(diff, of, show_all), form, level=2)
