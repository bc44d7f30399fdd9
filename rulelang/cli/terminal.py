"""Writing to the terminal. Click drops the colour when the output isn't one."""

import json
import shutil
import sys
from collections.abc import Iterable
from typing import Any

import click

from rulelang.diagnostics import Diagnostic
from rulelang.engine.api.ruleset import Ruleset
from rulelang.names import counted

_WIDEST = 100
_MOST_WARNINGS = 3


def width() -> int:
    return max(40, min(_WIDEST, shutil.get_terminal_size().columns))


def can_write(text: str) -> bool:
    return b"?" not in text.encode(sys.stdout.encoding or "ascii", "replace")


def print_json(data: Any) -> None:
    click.echo(json.dumps(data))


def print_file(text: str) -> None:
    """Markdown, HTML, CSV and rules go to files, which are UTF-8 whatever the terminal's locale."""
    click.echo(text.encode("utf-8"), nl=False)


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        colour = "red" if diagnostic.severity == "error" else "yellow"
        text = str(diagnostic).removeprefix(diagnostic.severity)
        lines = [
            click.style(line, fg=colour) if line.endswith("^") and not line.strip(" |^") else line
            for line in text.split("\n")
        ]
        heading = click.style(diagnostic.severity, fg=colour, bold=True)
        click.echo(heading + "\n".join(lines) + "\n", err=True)


def print_warnings(*rulesets: Ruleset) -> None:
    """A warning may be why an answer is wrong, so it comes before the answer."""
    found = list({str(each): each for rules in rulesets for each in rules.warnings}.values())
    print_diagnostics(found[:_MOST_WARNINGS])
    if rest := len(found[_MOST_WARNINGS:]):
        click.echo(f"`rulelang check` lists {counted(rest, 'more warning')}.\n", err=True)
