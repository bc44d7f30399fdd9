"""`rulelang fight`"""

from typing import Any

import click
from attrs import evolve

from rulelang.analysis.balance.questions import FightQuestion, shortfall
from rulelang.analysis.balance.statistics import MEDIAN
from rulelang.cli import terminal
from rulelang.cli.balance import Request
from rulelang.cli.balance_options import shared_options
from rulelang.engine.api.pipeline import DEFAULT_ROUNDS
from rulelang.report.balance import distributions, grids, page, results


@click.command("fight")
@click.option(
    "--rounds",
    type=click.IntRange(min=0, max=10**9),
    metavar="N",
    help="How many rounds to list. The mean and the endings always cover them all. "
    f"[default: until 99% are over; {DEFAULT_ROUNDS} in JSON]",
)
@shared_options(
    "What to compare: mean, median, a percentile such as p90, "
    "or a chance: by=3 (over by round 3), at-least=3, is=3, ending=LABEL, never."
)
def command(rounds: int | None, **shared: Any) -> None:
    """Work out how many rounds a fight lasts, and how it ends.

    The procedure runs round after round, until one of its `until` lines holds. NAME=VALUE sets an
    input, track or option. Several RULES are compared.

    \b
      rulelang fight armor-value weapon=mace hp=12
      rulelang fight armor-value armor-die --by armor=leather,plate_mail
      rulelang fight armor-value hp=8 --by armor --stat by=3
    """
    request = Request(of_fight=True, **shared)
    sweep, trials, form = request.sweep, request.trials, request.form
    in_full = form == "json" and not request.plot
    question = FightQuestion(rounds, request.stats, request.simulation, in_full)
    # All of the work is done before anything is printed, so that the bar has the terminal.
    with request.progress as progress:
        answers = question.over(sweep, progress.reach)
        first, measures, followed, found, charts = answers.first(), answers.measures, None, None, []
        if form == "json":
            found = results.fight_data(answers, rounds)
        elif not request.compares:
            followed = first.by_round(first.natural_length() if rounds is None else rounds)
            first.figure(MEDIAN)
        if request.plot:
            from rulelang.report.balance.charts import fight_charts

            charts = fight_charts(answers, rounds)
    notes = page.fight_notes(answers)

    if found:
        terminal.print_json(found)
    elif form == "csv" and request.compares:
        request.print_csv(grids.comparison_table(sweep, measures), notes)
    elif form == "csv":
        if first.shortfall and not followed:
            raise first.shortfall
        assert followed
        request.print_csv(distributions.round_table(followed, trials, every_row=True), notes)
    elif request.compares:
        sections = grids.comparison_sections(sweep, measures)
        hints = page.ending_hint(sweep) if form == "text" and not request.stats else []
        request.print_document(page.answer_document(answers, sections, notes + hints))
    else:
        every_row = request.every_row or rounds is not None
        sections = distributions.fight_sections(first, followed, trials, every_row)
        request.print_document(page.answer_document(answers, sections, notes))
    if request.plot:
        request.draw(answers, charts, notes)

    if answers.unmet:
        raise answers.unmet
    if limit := shortfall(answers):
        lead = "The mean and the endings are exact, but some round-by-round figures are left out."
        terminal.print_diagnostics(
            evolve(problem, message=f"{lead} {problem.message}", severity="warning")
            for problem in limit.diagnostics
        )
