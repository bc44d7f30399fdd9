"""Best play: its figure beside the usual one, and the tactic."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

from rulelang.analysis.balance.answers import Answer, BestPlay
from rulelang.analysis.balance.asking import Answers
from rulelang.analysis.balance.figures import Figure, difference
from rulelang.analysis.balance.measures import BEST, USUAL
from rulelang.diagnostics import LimitError
from rulelang.engine.games.tactics.plans import Plan
from rulelang.names import shorten
from rulelang.report.document.blocks import (
    Block,
    Bullets,
    Cell,
    InlineList,
    Item,
    Section,
    Table,
    plain,
    say,
    series,
    statements,
)

#: A longer formula is only printed when all is asked for.
_LONGEST_FORMULA = 400


def play_sections(answers: Answers[Any], is_whole: bool) -> list[Section]:
    answer, title = answers.first(), answers.measures[0].subject
    rows = [[BEST, answer.play.best], [USUAL, answer.play.usual]]
    table = Table(["", ""], rows, bars=1, full_bar=1 if answer.play.best.is_chance else None)
    sections = [Section(title, [table, *_verdict(answers, answer.play)], "answer")]
    try:
        plans = answer.tactic.plans if answer.tactic else ()
    except LimitError as error:
        text = f"The tactic is too large to put into words. {error.diagnostics[0].message}"
        return sections + statements([text], is_note=True)
    # Fighters who share a line often share its tactic.
    alike: dict[Hashable, list[Plan]] = {}
    for plan in plans:
        alike.setdefault((plan.file, plan.line, plan.rules, plan.formula), []).append(plan)
    return sections + [_plans(each, is_whole) for each in alike.values()]


def tactic_table(answer: Answer) -> Table:
    """Every situation of every decision, with a column for each value that any of them reads."""
    plans = answer.tactic.plans if answer.tactic else ()
    tables = [(plan, plan.table) for plan in plans if plan.table]
    values = dict.fromkeys(name for _, table in tables for name in table.columns[:-4])
    last = ["options", "usually", "best", "loss"]
    rows: list[Sequence[Cell]] = []
    for plan, table in tables:
        lead = [plan.name, plan.chooser, plan.context]
        for row in table.text_rows():
            own = dict(zip(table.columns[:-4], row, strict=False))
            rows.append(
                [*lead, *(own.get(name, "") for name in values), *row[-4:-1], _loss(row[-1])]
            )
    return Table(["decision", "chooser", "context", *values, *last], rows)


def _loss(text: str) -> Cell:
    """A spreadsheet would take a fraction for a date."""
    return Figure(Fraction(text) if "/" in text else text)


def _verdict(answers: Answers[Any], play: BestPlay) -> list[Block]:
    """Against an opponent, or under a condition, the usual figure may be the better one."""
    assert answers.goal
    pair = play if answers.goal.is_most else play[::-1]
    gap = difference(*pair)
    if isinstance(gap.value, str) or answers.goal.against or answers.when is not None:
        return []
    if gap.value <= gap.error:
        text = "The usual tactic is as good, to the digits shown."
        return [InlineList([[text if gap.error else "The usual tactic is already the best."]])]
    aim = answers.aim
    unit = "rounds on average" if aim == "mean rounds" else f"in the {aim}"
    return [InlineList([["The usual tactic gives away", gap, f"{unit}."]])]


def _plans(plans: Sequence[Plan], is_whole: bool) -> Section:
    """They have the same rules. The notes are those of the first."""
    plan = plans[0]
    choosers, names = sorted({p.chooser for p in plans}), sorted({p.name for p in plans})
    contexts = list(dict.fromkeys(each.context for each in plans if each.context))
    title = f"{plain(series(choosers))} choose{'s' * (len(choosers) == 1)} {plain(series(names))}"
    title += f", when {plain(series(contexts, 'or'))}" * bool(contexts)
    title = shorten(title + f": {plan.description}" * bool(plan.description), 1000)
    notes = [Item(say("{}", note)) for note in plan.notes]
    if all(each.is_usual for each in plans):
        return Section(title, [Bullets(notes)], "answer")
    if plan.formula and (is_whole or len(plan.formula) <= _LONGEST_FORMULA):
        text = 'To play it, put this after "usually" on line {} of {}:'
        notes.append(Item(say(text, str(plan.line), plan.file), command=plan.formula))
    elif plan.formula:
        notes.append(Item(say("Its formula is long; --all prints it.")))
    rest = "otherwise" if len(plan.rules) > 1 else "always"
    rows = [[rule.choice, f"if {rule.when}" if rule.when else rest] for rule in plan.rules]
    table = Table(["choose", "by the first line that fits"], rows)
    return Section(title, [table, *[Bullets(notes)] * bool(notes)], "answer")
