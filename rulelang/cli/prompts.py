"""Playing at the table: prompts for real dice and choices."""

import re
import sys
from itertools import groupby
from typing import Any

import click

from rulelang.analysis.case import Case
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.asking import Run
from rulelang.engine.explain.asker import Need
from rulelang.engine.values import display
from rulelang.names import printable, shorten
from rulelang.program.decisions import decisions_of


def prompted(case: Case) -> Run:
    """Prompts go to standard error, so that the result can be piped."""
    run, told = case.pipeline.start(**case.arguments), 0
    types = {each.name: each.op.type for each in decisions_of(case.pipeline.procedure)}
    while need := run.needs:
        if need.kind == "roll":
            is_certain = set(need.sides) == {1}
            answer: Any = list(need.sides) if is_certain else _faces(need)
        else:
            for event in run.trace[told:]:
                if event.kind in ("roll", "set", "modifier", "blow"):
                    _say(f"  {event.text}")
            told, found = len(run.trace), types[need.name]
            offered = shorten(", ".join(display(option, found) for option in need.options), 300)
            question = f"{need.chooser}: {need.description or need.name} ({offered})"
            answer = _typed(f"{question} [{display(need.usually, found)}]") or need.usually
        try:
            run = run.give(answer)
        except RuleError as error:
            problem = error.diagnostics[0]
            if problem.name != need.name:
                raise
            _say(f"{problem.message} {problem.hint}")
    return run


def _faces(need: Need) -> list[str]:
    odd = [faces for faces in dict.fromkeys(need.faces) if faces]
    runs = ((len(list(alike)), sides) for sides, alike in groupby(need.sides))
    dice = " + ".join(f"{count if count > 1 else ''}d{sides}" for count, sides in runs)
    what = f"roll {dice}{' again' * need.again}" + f", for {need.dice}" * (need.dice != dice)
    if odd:
        shown = ", ".join(dict.fromkeys(face for faces in odd for face in faces))
        what += f", and type what is shown ({shorten(shown, 100)})"
    text = _typed(f"{need.name}: {what}")
    return [text] if len(need.sides) == 1 else re.findall(r'"[^"]*"|[^\s,]+', text)


def _typed(prompt: str) -> str:
    click.echo(printable(f"{prompt}: "), err=True, nl=False)
    if not (line := sys.stdin.readline()):
        _say("")
        raise Fault("input-ended", "The answers ended before the run did.")
    if not sys.stdin.isatty():
        _say(line.strip())
    return line.strip()


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
