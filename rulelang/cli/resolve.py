"""`rulelang resolve`"""

from collections.abc import Iterable, Iterator, Mapping

import click

from rulelang.analysis.case import Subject, with_settings
from rulelang.analysis.resolution import Resolution, resolve
from rulelang.cli import arguments, terminal
from rulelang.engine.trace import Event, Trace, wrap_parts
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.names import printable, shorten
from rulelang.report.data import resolution_data
from rulelang.report.terms import (
    ending_text,
    not_offered_note,
    order_line,
    setting_label,
    side_lines,
)

_COLOURS = {"roll": "cyan", "modifier": "magenta"}


@click.command("resolve")
@click.argument("rules")
@click.argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@arguments.procedure_option
@arguments.rolled_option
@arguments.chosen_option
@arguments.seed_option
@click.option("--ask", is_flag=True, help="Prompt for each die and choice, and roll nothing.")
@click.option("--state", metavar="FILE", help="Keep the tracks in this JSON file between blows.")
@arguments.format_option(
    "short", "json", help="short leaves out the formulas, and fits a chat message."
)
@arguments.limit_option
def command(
    rules: str,
    settings: tuple[str, ...],
    procedure: str | None,
    rolled: dict[str, str],
    chosen: dict[str, str],
    seed: int | None,
    ask: bool,
    state: str | None,
    form: str,
    limits: Limits,
) -> None:
    """Roll one attack, and tell it step by step.

    NAME=VALUE sets an input, track, option or field, written as in a table cell:

    \b
      rulelang resolve armor-value armor="chain mail" damage=2d6+1
      rulelang resolve armor-die chain_mail.class=4 hp=3d8 --ask --state orc.json
    """
    if ask and seed is not None:
        raise click.UsageError("--ask rolls no dice, so it takes no --seed.")
    given = arguments.settings_from(settings)
    ruleset = load(rules, limits=limits)
    terminal.print_warnings(ruleset)
    case = with_settings(Subject(procedure).of(ruleset), given)
    case = case._replace(rolled=rolled, chosen=chosen)
    kept = None
    if state is not None:
        from rulelang.cli.state_file import StateFile

        kept = StateFile(state, case)
        case = kept.case
    if ask:
        from rulelang.cli.prompts import prompted

        run = Resolution(case, prompted(case).result, None)
    else:
        run = resolve(case, seed)
    if kept:
        kept.save(run.explanation.state)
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
    pipeline, explanation, ruleset = run.case.pipeline, run.explanation, run.case.pipeline.ruleset
    yield "title", printable(f"{shorten(ruleset.title)}: {pipeline.procedure.name.spelling}"), ""
    settings = [setting_label(pipeline, key, value) for key, value in given.items()]
    yield from (("", line, "") for line in wrap_parts("", settings, "", width))
    yield from _wrapped("", [*side_lines(pipeline), order_line(pipeline)], width)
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
    if explanation.ending is not None:
        yield "", "", ""
        ends = f"That ends the fight: {ending_text(pipeline, explanation.ending)}."
        yield from _wrapped("title", [ends], width)
    yield from _wrapped("", map(not_offered_note, explanation.not_offered), width)
    is_rolled = any(event.kind == "roll" and not event.fixed for event in explanation.trace)
    if is_rolled and run.seed is not None:
        yield "", "", ""
        yield "", "", f"To roll the same dice again, add --seed {run.seed}"


def _wrapped(kind: str, texts: Iterable[str], width: int) -> Iterator[tuple[str, str, str]]:
    return ((kind, line, "") for text in texts for line in wrap_parts("", [text], "", width))
