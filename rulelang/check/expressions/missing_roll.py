"""Tells a test of the dice themselves, `armor_die is d4`, from a forgotten `roll`."""

from rulelang.check import messages
from rulelang.check.expressions.checker import MOST_ORIGINS, Checker
from rulelang.diagnostics import Span
from rulelang.program.nodes import Axis, Const, Constant, Expr, Op
from rulelang.program.types import WHOLE, Type
from rulelang.syntax import tree

#: Functions whose dice exist only to be rolled.
_FRESH = ("die", "successes")
#: Functions that make dice from dice, each with the position of that argument.
_REWORKED = {"dice": 1} | dict.fromkeys(
    ("keep_highest", "keep_lowest", "reroll", "explode", "extra_dice", "dice_of"), 0
)
#: How many names, one set from another, are followed back.
_MOST_HOPS = 3


def check_test(checker: Checker, test: tree.Binary, left: Expr, right: Expr) -> None:
    """For `is`, `in` and their opposites. The sides have the types that they were written with."""
    sides = (test.left, left), (test.right, right)
    if "dice" not in (left.type.leaf.form, right.type.leaf.form):
        return
    if any(_built_in(checker, node) == "as_dice" for node, _ in sides):
        return
    for (dice, held), (number, amount) in (sides, sides[::-1]):
        if amount.type.leaf == WHOLE:
            if _is_zero(amount) and _may_be_no_dice(checker, dice):
                return
            culprits = _culprits(checker, dice, held)
            checker.fail(messages.missing_roll.compared_with_number(dice, number, culprits))
    if not checker.may_roll and _asks_which_dice(test):
        return
    if all(_is_made_here(checker, node) for node, _ in sides) and not any(
        _is_notation(one) and _is_worked_out(checker, other)
        for (one, _), (other, _) in (sides, sides[::-1])
    ):
        culprits = [found for side in sides for found in _culprits(checker, *side)]
        checker.fail(messages.missing_roll.compared_with_dice(test, culprits))
    if checker.may_roll and isinstance(test.left, tree.Name) and isinstance(test.right, tree.Name):
        checker.context.dice_tests[test.span] = test  # a lint sees what else reads them


def check_key(checker: Checker, node: tree.Node, key: Expr, axis: Axis, table: tree.Name) -> None:
    """A number finds no row among dice, unless some key is a flat amount."""
    if axis.type.form == "dice" and key.type == WHOLE and not _is_zero(key):
        dice = [found.value for found, _ in axis.keys if isinstance(found, Const)]
        if all(found.terms or not found.bonus for found in dice):
            checker.fail(messages.missing_roll.number_for_dice_key(node, table))


def check_item(checker: Checker, node: tree.Node, value: Expr, item: Type, items: Span) -> None:
    """Nor is a number found in a list of dice, as in `without(pool, 6)`."""
    if item.is_dice_of_numbers and value.type == WHOLE and not _is_zero(value):
        checker.fail(messages.missing_roll.number_among_dice(node, items, checker.may_roll))


def is_pool_against_target(test: tree.Binary) -> bool:
    match test:
        case tree.Binary(
            left=tree.DiceLiteral(count=count, sides=int(sides)),
            operator=">" | ">=",
            right=tree.Literal(type="whole", value=int(target), span=span),
        ):
            return count > 1 and target <= sides and span.text.isdigit()
    return False


def _asks_which_dice(test: tree.Binary) -> bool:
    """Where nothing can be rolled, `2d6 is not d12` is plain, but `d6 == d6` is still a mistake."""
    left, right = test.left.span, test.right.span
    sign = left.source.text[left.end : right.start]
    return left.text != right.text and not {"=", "≠"} & set(sign)


def _built_in(checker: Checker, node: tree.Node) -> str:
    """The built-in function that this calls, if it does."""
    key = node.name.key if isinstance(node, tree.Call) else ""
    return "" if key in checker.declared.functions else key


def _is_zero(value: Expr) -> bool:
    """`0` is how no dice at all are written."""
    while isinstance(value, Constant):
        value = value.value
    if isinstance(value, Op):
        return value.name == "list" and all(map(_is_zero, value.args))
    return isinstance(value, Const) and value.value == 0


def _lines(checker: Checker, node: tree.Node) -> list[tree.Assignment]:
    """The lines that set a step's value. One that is declared to be dice has none to blame."""
    origins = checker.origins(node.key) if isinstance(node, tree.Name) else ()
    lines = [line for line in origins if isinstance(line, tree.Assignment) and not line.type]
    return lines if len(lines) == len(origins) <= MOST_ORIGINS else []


def _only_line(checker: Checker, node: tree.Node) -> tree.Assignment | None:
    """The one `=` that gives a step's value its dice, though others may add to them."""
    lines = [line for line in _lines(checker, node) if line.operator == "="]
    return lines[0] if len(lines) == 1 and not lines[0].positions else None


def _may_be_no_dice(checker: Checker, node: tree.Node, hops: int = _MOST_HOPS) -> bool:
    def may(*parts: tree.Node, hops: int = hops) -> list[bool]:
        return [_may_be_no_dice(checker, part, hops) for part in parts]

    checker.context.count_part(node.span)
    match node:
        case tree.DiceLiteral(count=amount) | tree.Literal(value=amount):
            return not amount
        case tree.Unary():
            return any(may(node.operand))
        case tree.Binary(operator="*"):
            return any(may(node.left, node.right))
        case tree.Binary():
            return node.operator == "+" and all(may(node.left, node.right))
        case tree.Conditional():
            return any(may(node.then, node.otherwise))
        case tree.Collection(items=(_, *_)):
            return any(may(*node.items))
        case tree.Call(name=tree.Name(key=key)):
            declared = checker.declared.functions.get(key)
            if isinstance(declared, tree.Define) and hops:
                return any(may(declared.value, hops=0))
            if not declared and key in _REWORKED:
                return any(may(*node.arguments[: _REWORKED[key] + 1]))
            return bool(declared) or key not in _FRESH
        case tree.Name(key=key) if hops:
            starts = [line.value for line in _lines(checker, node) if line.operator == "="]
            origins = checker.origins(key)[:MOST_ORIGINS]
            if any(getattr(line, "operator", "") == "-=" for line in origins):
                return False
            return not starts or any(may(*starts, hops=hops - 1))
    return True


def _is_made_here(checker: Checker, node: tree.Node, hops: int = _MOST_HOPS) -> bool:
    """Whether the rule spells these dice out, and doesn't pick them or take them from elsewhere."""
    checker.context.count_part(node.span)
    match node:
        case tree.Unary() | tree.Binary() | tree.Collection():
            return any(_is_made_here(checker, part, hops) for part in tree.children(node))
        case tree.Call() if (key := _built_in(checker, node)) in _REWORKED:
            return _is_made_here(checker, node.arguments[_REWORKED[key]], hops)
        case tree.Name() if hops and (line := _only_line(checker, node)):
            return _is_made_here(checker, line.value, hops - 1)
    return isinstance(node, tree.DiceLiteral) or _built_in(checker, node) in _FRESH


def _is_notation(node: tree.Node) -> bool:
    return not any(isinstance(part, tree.Name) for part in tree.walk(node))


def _is_worked_out(checker: Checker, node: tree.Node) -> bool:
    """Whether it is fair to ask which dice these come to, as in `dice(level, d6) is 3d6`."""
    line = _only_line(checker, node)
    function = _built_in(checker, line.value if line else node)
    return function in _REWORKED or function == "die" or len(_lines(checker, node)) > 1


def _culprits(checker: Checker, node: tree.Node, value: Expr) -> list[tree.Node]:
    """What to roll, if anything can be rolled here."""
    if not checker.may_roll:
        return []
    if isinstance(node, tree.Collection):
        return [item for item in node.items if _is_made_here(checker, item)]
    if value.type.is_sequence:
        return []
    line = _only_line(checker, node)
    is_here = line and line.span.source is node.span.source
    return [line if line and is_here and _is_made_here(checker, line.value) else node]
