"""`rulelang odds`"""

from functools import partial
from typing import Any

import click

from rulelang.analysis.balance.questions import OddsQuestion
from rulelang.cli import arguments
from rulelang.cli.balance import Request, shared_options
from rulelang.report.balance.odds import OddsView


@click.command("odds")
@arguments.of_option("An output or track to show. [default: all]")
@shared_options(
    "What to compare: mean, median, spread, min, max, mode, a percentile such as p90, "
    "or a chance: zero, at-least=5, at-most=5, is=VALUE."
)
def command(of: list[str], **shared: Any) -> None:
    """Work out the odds of one attack.

    NAME=VALUE sets an input, track or option. Several RULES are compared.

    \b
      rulelang odds armor-value weapon=mace --of taken
      rulelang odds armor-value --by weapon --by armor --of taken
      rulelang odds armor-value armor-die --of taken --stat zero
    """
    request = Request(of_fight=False, **shared)
    is_json, has_axes = request.form == "json", bool(request.sweep.axes)
    lists_all = (request.form == "csv" or request.every_row) and not (has_axes or request.stats)
    question = OddsQuestion(
        of or None,
        request.stats,
        request.simulation,
        request.arithmetic,
        in_full=is_json or lists_all,
        with_tracks=is_json or not has_axes,
    )
    request.answer(question.over, partial(OddsView, of=of))
