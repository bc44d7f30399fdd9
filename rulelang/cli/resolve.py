"""`rulelang resolve`"""

import random

import click

from rulelang.cli import arguments, terminal
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.report import data
from rulelang.report.explanation import explanation_lines

_COLOURS = {"roll": "cyan", "modifier": "magenta"}


@click.command("resolve")
@click.argument("rules")
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@arguments.procedure_option
@arguments.rolled_option
@arguments.seed_option
@arguments.format_option(
    "short", "json", help="short leaves out the formulas, and fits a chat message."
)
@arguments.limit_option
def command(
    rules: str,
    settings: tuple[str, ...],
    procedure: str | None,
    rolled: dict[str, str],
    seed: int | None,
    form: str,
    limits: Limits,
) -> None:
    """Roll one attack, and tell it step by step.

    NAME=VALUE sets an input, track or option, written as in a table cell:

    \b
      rulelang resolve armor-value armor="chain mail" damage=2d6+1
    """
    given = arguments.settings_from(settings)
    ruleset = load(rules, limits=limits)
    terminal.print_warnings(ruleset)
    pipeline, inputs = arguments.pick_pipeline(ruleset, procedure, given)
    seed = data.new_seed() if seed is None else seed
    explanation = pipeline.explain(inputs, rolled, random.Random(seed))
    if form == "json":
        terminal.print_json(
            data.explanation_data(explanation, seed) | data.question_data(pipeline, inputs)
        )
    elif form == "short":
        click.echo(explanation.short())
    else:
        lines = explanation_lines(pipeline, given, explanation, seed, terminal.width())
        for kind, what, why in lines:
            styled = click.style(what, fg=_COLOURS.get(kind), bold=kind in ("title", "step"))
            click.echo(styled + click.style(why, dim=True))
