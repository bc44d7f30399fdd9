"""Dice that are tested as if they had been rolled."""

from collections.abc import Sequence

from rulelang.check.messages.base import warning, where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import one_line, shorten
from rulelang.program.types import DICE, FLAG, Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import USUAL_SIDES, Advice, advised, called, error, keeping, operand

_RECIPE = "Dice are only a recipe until a step rolls them."


def compared_with_number(
    dice: tree.Node, number: tree.Node, culprits: Sequence[tree.Node]
) -> Diagnostic:
    was_accepted = not isinstance(dice, tree.DiceLiteral)
    place = number.span if isinstance(number, tree.Literal) else dice.span
    flat = called("as_dice", place, "To test whether they are just that flat amount, write {}")
    return error(
        "dice-compared-unrolled",
        f"`{dice.span.brief}` is dice, so this compares the dice themselves with "
        f"`{number.span.brief}`, and not a roll of them.",
        dice.span,
        _rolling(culprits) or _RECIPE,
        _die_for(number) if was_accepted and not culprits else None,
        keeping(flat) if was_accepted else None,
    )


def compared_with_dice(test: tree.Binary, culprits: Sequence[tree.Node]) -> Diagnostic:
    message = "Neither side is rolled, so this only asks whether they are the same dice."
    fix = _rolling(culprits) or _RECIPE
    kept = keeping(called("as_dice", test.left.span, "To test the dice themselves, write {}"))
    return error("dice-compared-unrolled", message, test.span, fix, kept)


def inputs_only_compared(test: tree.Binary) -> Diagnostic:
    left, right = test.left.span, test.right.span
    return warning(
        "dice-never-rolled",
        f"Nothing rolls `{left.brief}` or `{right.brief}`, so this only asks whether they are the "
        "same dice.",
        test.span,
        _rolling([test.left, test.right]),
        called("as_dice", left, "To test the dice themselves, write {}"),
    )


def number_for_dice_key(key: tree.Node, table: tree.Name) -> Diagnostic:
    span = key.span
    message = f"`{span.brief}` is a number, but the keys of `{table.spelling}` are dice."
    fix = _dice_meant(key, "look up") or "Look up the dice themselves, and not a roll of them."
    kept = keeping(called("as_dice", span, "To look up a flat amount, write {}"))
    return error("number-for-dice-key", message, span, fix, kept)


def number_among_dice(number: tree.Node, items: Span, may_roll: bool) -> Diagnostic:
    span, results = number.span, f"[roll(x) for x in {operand(items)}]"
    return error(
        "dice-compared-unrolled",
        f"`{span.brief}` is a number, but `{items.brief}` holds dice, and not rolls of them.",
        span,
        _dice_meant(number, "take out"),
        f"To take out a result, roll them first, as in `{shorten(results)}`." if may_roll else None,
        keeping(called("as_dice", span, "To take out a flat amount, write {}")),
    )


def _dice_meant(number: tree.Node, verb: str) -> Fix | None:
    match number:
        case tree.Call(name=tree.Name(key="roll"), arguments=[dice]):
            return write(number.span, dice.span.text, f"To {verb} the dice, write {{}}")
    return _die_for(number)


def pool_against_target(test: tree.Binary, wanted: Type | None, may_roll: bool) -> Diagnostic:
    """`8d6>4`, which dice rollers take for a count of the dice that beat 4."""
    pool, target = test.left.span.text, test.right.span.text
    counts = [(target, "")]
    if test.operator == ">":
        counts = [(str(int(target) + 1), f"above {target}"), (target, "")]
    advice: list[Advice] = []
    for least, words in counts:
        count = f"successes({pool}, {least})"
        title = f"To count the dice that show {words or f'{least} or more'}, write {{}}"
        is_rolled = may_roll and wanted != DICE
        advice.append(write(test.span, f"roll({count})" if is_rolled else count, title))
    if may_roll and wanted in (None, FLAG):
        advice.append(called("roll", test.left.span, "To test their total, write {}"))
    message = f"`{test.left.span.brief}` is dice, which have no larger or smaller."
    return error("pool-against-target", message, test.span, *advice)


def roll_left_out(problem: Diagnostic, cause: tree.Assignment) -> Diagnostic:
    assert problem.span
    return advised(
        problem,
        f"Dice are only a recipe, and {where(cause.span, problem.span)} leaves some unrolled.",
        _rolling([cause]) if cause.span.source is problem.span.source else None,
        f"If `{cause.target.spelling}` is meant to hold dice, roll it here.",
    )


def _die_for(number: tree.Node) -> Fix | None:
    if isinstance(number, tree.Literal) and number.value in USUAL_SIDES:
        return write(number.span, f"d{number.value}", "For the die of that size, write {}")
    return None


def _rolling(culprits: Sequence[tree.Node]) -> Fix | None:
    """Each is dice where they are tested, or the line that gave them a name."""
    edits: dict[Span, Edit] = {}
    shown = []
    for culprit in culprits:
        is_line = isinstance(culprit, tree.Assignment)
        formula = culprit.value if isinstance(culprit, tree.Assignment) else culprit
        edit = edits[formula.span] = Edit(formula.span, _rolled(formula))
        lead = culprit.span.source.text[culprit.span.start : formula.span.start] * is_line
        shown.append(f"`{one_line(lead + edit.text)}`")
    title = f"To roll them, write {' and '.join(shown[:3])}"
    return Fix(title, tuple(edits.values())) if edits else None


def _rolled(formula: tree.Node) -> str:
    """`roll(d20) + d4` only needs its `d4` rolled."""
    dice = formula.span
    if isinstance(formula, tree.Binary):
        for one, other in ((formula.left, formula.right), (formula.right, formula.left)):
            is_roll = isinstance(other, tree.Call) and other.name.key == "roll"
            if is_roll and isinstance(one, tree.DiceLiteral):
                dice = one.span
    return with_roll(dice, formula.span)


def with_roll(dice: Span, formula: Span) -> str:
    text = formula.source.text
    return f"{text[formula.start : dice.start]}roll({dice.text}){text[dice.end : formula.end]}"
