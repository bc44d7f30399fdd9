"""`rulelang odds`"""

from typing import Any

import click

from rulelang.analysis.balance.odds_question import OddsQuestion
from rulelang.analysis.case import Subject
from rulelang.cli.balance import Request, shared_options


@click.command("odds")
@shared_options(
    "An output or track to show. [default: all]",
    "What to compare: mean, median, spread, min, max, mode, a percentile such as p90, "
    "or a chance: zero, is=VALUE, at-least=5, at-most=5.",
    "an output or track",
)
def command(procedure: str | None, **shared: Any) -> None:
    """Work out the odds of one attack.

    NAME=VALUE sets an input, track, option or field, such as chain_mail.ac=4.
    Several RULES are compared.

    \b
      rulelang odds armor-value weapon=mace --of taken
      rulelang odds armor-value --by weapon --by armor --of taken
      rulelang odds armor-value armor-die --of taken --stat zero
      rulelang odds armor-die --of taken --when hit
    """
    request = Request(of_fight=False, subject=Subject(procedure), **shared)
    is_json, has_axes = request.form == "json", bool(request.sweep.axes)
    lists_all = (request.form == "csv" or request.every_row) and not (has_axes or request.stats)
    question = OddsQuestion(
        request.of or None,
        request.stats,
        request.simulation,
        request.arithmetic,
        in_full=is_json or lists_all,
        with_tracks=is_json or not has_axes,
        when=request.when,
        goal=request.goal,
    )
    request.answer(question.over)
