"""`rulelang resolve`"""

from collections.abc import Iterator, Mapping

import click

from rulelang.analysis.resolution import Resolution, resolve
from rulelang.cli import arguments, terminal
from rulelang.engine.trace import Event, Trace, wrap_parts
from rulelang.engine.values import display
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.names import printable, shorten
from rulelang.report.data import resolution_data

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
    options = {key: value for key, value in given.items() if key in ruleset.program.options}
    inputs = {key: value for key, value in given.items() if key not in options}
    ruleset = ruleset.with_options(options)
    run = resolve(ruleset[procedure] if procedure else ruleset.default, inputs, rolled, seed)
    if form == "json":
        terminal.print_json(resolution_data(run))
    elif form == "short":
        click.echo(run.explanation.short())
    else:
        for kind, what, why in _explanation_lines(run, given, terminal.width()):
            styled = click.style(what, fg=_COLOURS.get(kind), bold=kind in ("title", "step"))
            click.echo(styled + click.style(why, dim=True))


def _explanation_lines(
    run: Resolution, given: Mapping[str, object], width: int
) -> Iterator[tuple[str, str, str]]:
    """Lines as `Trace.lines` has them. `given` holds the inputs and options that were set."""
    pipeline, explanation, ruleset = run.pipeline, run.explanation, run.pipeline.ruleset
    yield "title", printable(f"{shorten(ruleset.title)}: {pipeline.procedure.name.spelling}"), ""
    slots = {**ruleset.program.options, **pipeline.inputs}
    read = ruleset.instance.reader.read
    settings = [
        f"{slots[key].name.spelling} = {display(read(slots[key], value), slots[key].type)}"
        for key, value in given.items()
    ]
    yield from (("", line, "") for line in wrap_parts("", settings, "", width))
    yield "", "", ""
    yield from explanation.trace.lines(width)
    yield "", "", ""
    yield "title", "Result", ""
    results = list(zip(explanation.results, pipeline.outputs.values(), strict=True))
    yield from Trace(
        Event("set", 0, "", "", 0, text, shorten(slot.description, 400))
        for text, slot in results
        if slot.description
    ).lines(width)
    bare = [text for text, slot in results if not slot.description]
    yield from (("", line, "") for line in wrap_parts("", bare, "  ", width))
    if any(event.kind == "roll" and not event.fixed for event in explanation.trace):
        yield "", "", ""
        yield "", "", f"To roll the same dice again, add --seed {run.seed}"
