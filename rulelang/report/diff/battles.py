"""A diff's effect on one battle, as blocks and as JSON data."""

from collections.abc import Iterator

from rulelang.analysis.balance.answers import FightAnswer
from rulelang.analysis.balance.figures import NOT_APPLICABLE, Figure
from rulelang.analysis.balance.statistics import MEAN, NEVER
from rulelang.analysis.diff.battles import BattleEffect, Fought
from rulelang.engine.values import to_json
from rulelang.report.data import Data
from rulelang.report.diff.tables import told_apart
from rulelang.report.document.blocks import Block, Paragraph, Table, say


def battle_blocks(effect: BattleEffect) -> Iterator[Block]:
    """A side that has no answer has no column."""
    sides = {"old": effect.old, "new": effect.new}
    answers = {
        name: side.answer
        for name, side in sides.items()
        if side and isinstance(side.answer, FightAnswer)
    }
    if not answers:
        return
    columns = [_figures(answer) for answer in answers.values()]
    rows = {
        title: [c.get(title, NOT_APPLICABLE) for c in columns] for c in columns[::-1] for title in c
    }
    rows = {
        title: row
        for title, row in rows.items()
        if any(figure.value for figure in row) or title.endswith("win")
    }
    rows["mean rounds"] = [answer.figure(MEAN) for answer in answers.values()]
    shown = [[title, *told_apart(figures)] for title, figures in rows.items()]
    yield Table(["", *answers], shown, frozenset((1, 2)))
    orders = dict.fromkeys(side.order for side in sides.values() if side)
    note = f"Order: {' -> '.join(orders)}."
    if trials := min((answer.trials for answer in answers.values() if answer.trials), default=0):
        note += f" It is too large to work out, so figures with a margin come from {trials:,} or "
        note += "more simulated fights. Each margin holds 19 times in 20."
    yield Paragraph(say(note), is_note=True)


def _figures(answer: FightAnswer) -> dict[str, Figure]:
    return {
        "chance of a draw" if side == "draw" else f"chance for {side} to win": chance
        for side, chance in answer.endings.items()
    } | {"chance that it never ends": answer.figure(NEVER)}


def battle_data(effect: BattleEffect) -> Data:
    return {
        "battle": effect.battle,
        "old": effect.old and _side(effect.old),
        "new": _side(effect.new),
    }


def _side(side: Fought) -> Data:
    if not isinstance(answer := side.answer, FightAnswer):
        return {"order": side.order, "no_answer": answer.message}
    mean = answer.figure(MEAN).value
    return {
        "order": side.order,
        "endings": {label: to_json(chance.value) for label, chance in answer.endings.items()},
        "never": to_json(answer.figure(NEVER).value),
        "mean": None if isinstance(mean, str) else to_json(mean),
        "error": answer.error,
    }
