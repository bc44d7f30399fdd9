"""`rulelang show`"""

import click

from rulelang.cli import arguments, terminal
from rulelang.cli.documents import print_document
from rulelang.diagnostics import Fault
from rulelang.limits import Limits
from rulelang.loader import bundled, load
from rulelang.report.handout.page import handout, ruleset_list


@click.command("show")
@click.argument("rules", required=False)
@click.argument("settings", nargs=-1, metavar="[OPTION=VALUE]...")
@click.option("-p", "--procedure", metavar="NAME", help="Show only this one, and what it needs.")
@click.option("--brief", is_flag=True, help="For players: the tables, and each step in a line.")
@arguments.format_option("markdown", "html")
@arguments.limit_option
def command(
    rules: str | None,
    settings: tuple[str, ...],
    procedure: str | None,
    brief: bool,
    form: str,
    limits: Limits,
) -> None:
    """List the bundled rulesets, or set one out in plain words.

    It shows the options in force, the tables, and each procedure's inputs and steps. To make a
    page that players can print:

    \b
      rulelang show armor-die --brief --format html > handout.html
    """
    if rules is None:
        if procedure or brief:
            raise click.UsageError(f"{'-p' if procedure else '--brief'} needs RULES to pick from.")
        print_document(ruleset_list(load(name) for name in bundled()), form)
        return
    options = arguments.settings_from(settings)
    ruleset = load(rules, limits=limits)
    for key in options:
        if key not in ruleset.program.options and any(key in p.inputs for p in ruleset.values()):
            message = f"`{key}` is an input or track, and `show` can set only options."
            raise Fault("usage", message, "`resolve`, `odds` and `fight` take it.")
    terminal.print_warnings(ruleset)
    ruleset = ruleset.with_options(options)
    print_document(handout(ruleset, procedure, as_typed=form == "text", brief=brief), form)
