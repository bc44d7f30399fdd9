"""`rulelang fight`"""

from typing import Any

import click
from attrs import evolve

from rulelang.analysis.balance.questions import FightQuestion, shortfall
from rulelang.cli import terminal
from rulelang.cli.balance import Request, shared_options
from rulelang.engine.api.ruleset import DEFAULT_ROUNDS
from rulelang.report.balance.fights import FightView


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
    question = FightQuestion(
        rounds,
        request.stats,
        request.simulation,
        request.arithmetic,
        in_full=request.form == "json",
        is_charted=request.draws_rounds,
    )
    answers = request.answer(question.over, FightView)
    if answers.unmet:
        raise answers.unmet
    if limit := shortfall(answers):
        lead = "The mean and the endings stand, but some round-by-round figures are left out."
        terminal.print_diagnostics(
            evolve(problem, message=f"{lead} {problem.message}", severity="warning")
            for problem in limit.diagnostics
        )
