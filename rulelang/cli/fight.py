"""`rulelang fight`"""

from typing import Any

import click
from attrs import evolve
from click.core import ParameterSource

from rulelang.analysis.balance.fight_question import FightQuestion, shortfall
from rulelang.analysis.case import Subject
from rulelang.cli import arguments, terminal
from rulelang.cli.balance import Request, shared_options
from rulelang.cli.documents import print_document

_ROUNDS = arguments.whole(0, 10**9)
#: The options that work out odds, and so mean nothing to one rolled fight.
_NOT_TOLD = {"of", "when", "by", "stats", "is_sorted", "shown", "exact", "plot", "trials", "after"}
_NOT_TOLD |= {"most", "least", "player", "against"}


@click.command("fight")
@click.option(
    "--side",
    "sides",
    multiple=True,
    metavar="WHO",
    help='One side of a battle, so give it twice: aldric,brenna or "2 goblin" or '
    '"armor=leather weapon=mace".',
)
@click.option(
    "--order",
    type=click.Choice(["written", "random", "together"]),
    metavar="ORDER",
    help="Which side acts first: written (the default), random or together.",
)
@click.option("--tell", is_flag=True, help="Roll one fight, and tell it round by round.")
@click.option("--after", type=_ROUNDS, metavar="N", help="Call it off after N rounds.")
@click.option(
    "--rounds",
    type=_ROUNDS,
    metavar="N",
    help="How many rounds to list or tell. The mean and the endings always cover them all.",
)
@shared_options(
    "An output or track to show, as it is at the end.",
    "What to compare: mean, median, a percentile such as p90, "
    "or a chance: by=3 (over by round 3), at-least=3, is=3, ending=LABEL, never.",
    "rounds, ending=LABEL or a track",
)
@click.pass_context
def command(ctx: click.Context, /, **given: Any) -> None:
    """Work out who wins a fight, how long it lasts, and what is left.

    It runs the file's first battle, or else its first procedure, round after round until it ends.
    NAME=VALUE sets an input, track, option or field, such as aldric.armor=hide.
    Several RULES are compared.

    \b
      rulelang fight armor-value weapon=mace hp=3d8
      rulelang fight armor-value armor-die --by armor=leather,plate_mail
      rulelang fight armor-die --side armor=plate_mail --side weapon=mace --tell
      rulelang fight armor-die --most rounds
    """
    subject = Subject(given.pop("procedure"), given.pop("sides"), given.pop("order"), True)
    if len(subject.sides) not in (0, 2):
        raise click.UsageError("A battle has two sides, so give --side twice.")
    tell, after, rounds = map(given.pop, ("tell", "after", "rounds"))
    if tell:
        for option in ctx.command.params:
            is_given = ctx.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
            if is_given and option.name in _NOT_TOLD:
                raise click.UsageError(f"--tell rolls one fight, and takes no {option.opts[0]}.")
        seed, given["seed"] = given["seed"], None
        _tell(Request(of_fight=True, subject=subject, **given), seed, rounds)
        return
    request = Request(of_fight=True, subject=subject, **given)
    if request.goal and after is not None:
        raise click.UsageError("Best play is for a whole fight, so it can't go with --after.")
    question = FightQuestion(
        rounds,
        request.stats,
        request.simulation,
        request.arithmetic,
        in_full=request.form == "json",
        is_charted=request.draws_rounds,
        of=request.of,
        after=after,
        when=request.when,
        goal=request.goal,
    )
    answers = request.answer(question.over)
    if answers.unmet:
        raise answers.unmet
    if limit := shortfall(answers):
        lead = "The mean and the endings stand, but some round-by-round figures are left out."
        terminal.print_diagnostics(
            evolve(problem, message=f"{lead} {problem.message}", severity="warning")
            for problem in limit.diagnostics
        )


def _tell(request: Request, seed: int | None, rounds: int | None) -> None:
    from rulelang.analysis.resolution import tell
    from rulelang.report.balance.story import story_document
    from rulelang.report.data import story_data

    if request.sweep.axes or request.form == "csv":
        raise click.UsageError("--tell takes one ruleset, and gives text, markdown or json.")
    story = tell(request.sweep.only_case(), seed, rounds)
    if request.form == "json":
        terminal.print_json(story_data(story))
    else:
        print_document(story_document(request.sweep, story), request.form, level=2)
