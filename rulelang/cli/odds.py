"""`rulelang odds`"""

from typing import Any

import click

from rulelang.analysis.balance.questions import OddsQuestion
from rulelang.cli import arguments, terminal
from rulelang.cli.balance import Request
from rulelang.cli.balance_options import shared_options
from rulelang.report.balance import distributions, grids, page, results


@click.command("odds")
@arguments.of_option("An output or track to show. [default: all]")
@shared_options(
    "What to compare: mean, median, spread, min, max, mode, a percentile such as p90, "
    "or a chance: zero, at-least=5, at-most=5, is=VALUE."
)
def command(of: list[str], **shared: Any) -> None:
    """Work out the exact odds of one attack.

    NAME=VALUE sets an input, track or option. Several RULES are compared.

    \b
      rulelang odds armor-value weapon=mace --of taken
      rulelang odds armor-value --by weapon --by armor --of taken
      rulelang odds armor-value armor-die --of taken --stat zero
    """
    request = Request(of_fight=False, **shared)
    sweep, trials, form = request.sweep, request.trials, request.form
    question = OddsQuestion(
        of or None,
        request.stats,
        request.simulation,
        in_full=form == "json" or (not request.compares and (form == "csv" or request.every_row)),
        with_tracks=form == "json" or not sweep.axes,
    )
    with request.progress as progress:
        answers = question.over(sweep, progress.reach)
    answer, pipeline, measures = answers.first(), answers.cells[0].pipeline, answers.measures
    notes = page.odds_notes(answers, of)

    if form == "json":
        terminal.print_json(results.odds_data(answers))
    elif form == "csv" and request.compares:
        request.print_csv(grids.comparison_table(sweep, measures), notes)
    elif form == "csv":
        request.print_csv(distributions.odds_table(pipeline, answer, trials, request.exact), notes)
    elif request.compares:
        sections = grids.comparison_sections(sweep, measures)
        request.print_document(page.answer_document(answers, sections, notes))
    else:
        sections = distributions.odds_sections(pipeline, answer, trials, request.every_row)
        request.print_document(page.answer_document(answers, sections, ()))

    if request.plot:
        from rulelang.report.balance.charts import odds_charts

        request.draw(answers, odds_charts(answers), notes)
