"""The types of operators."""

from rulelang.check import messages
from rulelang.check.expressions import collections, missing_roll, notation, percentages
from rulelang.check.expressions.checker import Checker
from rulelang.check.resolution.context import Abandoned
from rulelang.diagnostics import Span
from rulelang.names import name_key
from rulelang.program import types
from rulelang.program.nodes import Const, Expr, Op
from rulelang.program.opcodes import COMPARISONS, OPCODES
from rulelang.program.types import FLAG, NUMBER, WHOLE, Type
from rulelang.syntax import tree

#: A checked operand, with where it was written.
Operand = tuple[Expr, Span]


def unary(checker: Checker, node: tree.Unary) -> Expr:
    if node.operator == "not":
        return Op("not", FLAG, (checker.condition(node.operand),), node.span)
    operand = checker.check(node.operand, NUMBER)
    if not operand.type.is_dice_of_numbers:
        checker.require_number(operand, node.operand.span, checker.may_roll)
    if node.operator == "+":
        return operand
    if isinstance(operand, Const) and operand.type.is_numeric:
        return Const(operand.type, -operand.value)
    return _negated(operand, node.span)


def binary(checker: Checker, node: tree.Binary, hint: Type | None) -> Expr:
    operator, sides, span = node.operator, (node.left, node.right), node.span
    each = checker.context.each
    if operator in ("and", "or"):
        tests = each(lambda side: _side(checker, node, side), sides)
        return Op(OPCODES[operator], FLAG, tuple(tests), span)
    if operator == "-" and _is_hyphenated_name(checker, node):
        checker.fail(messages.values.hyphenated_name(span))
    if notation.is_dashed_range(node) and not notation.is_bracketed(span):
        checker.fail(messages.lists.dashed_range(node, None, hint))
    if operator in COMPARISONS:
        return _comparison(checker, node, hint)
    if operator in ("in", "not in"):
        found = _membership(checker, node)
        return found if operator == "in" else Op("not", FLAG, (found,), span)
    if operator == "to":
        return collections.run(checker, node, hint)
    if operator == "+" and any(isinstance(side, tree.Collection) for side in sides):
        left, right = _list_operands(checker, node, hint)
    else:
        is_telling = hint and (hint.is_sequence or hint.is_dice_of_words)
        inner = hint if is_telling else NUMBER
        left, right = each(lambda side: checker.check(side, inner), sides)
        percentages.check_sum(checker.context, node, left, right, hint)
    return arithmetic(checker, operator, (left, node.left.span), (right, node.right.span), span)


def _side(checker: Checker, node: tree.Binary, side: tree.Node) -> Expr:
    """One side of an `and` or `or`."""
    found = checker.check(side, FLAG)
    other = node.left
    if found.type != FLAG and side is node.right and isinstance(other, tree.Binary):
        is_bare = isinstance(side, tree.Literal) or found.type.is_named
        if is_bare and other.operator in ("==", "!="):
            checker.fail(messages.values.half_comparison(other, node))
    return checker.convert(found, FLAG, side.span)


def _is_hyphenated_name(checker: Checker, node: tree.Binary) -> bool:
    if not isinstance(node.right, tree.Name) or checker.has_value(node.right.key):
        return False
    return checker.is_known(name_key(node.span.text))


def arithmetic(
    checker: Checker, operator: str, first: Operand, second: Operand, span: Span
) -> Expr:
    (left, _), (right, _) = first, second
    if operator == "+" and (left.type.is_sequence or right.type.is_sequence):
        return _joined_lists(checker, first, second, span)
    if "dice" in (left.type.form, right.type.form):
        return _dice_arithmetic(checker, operator, first, second, span)
    checker.context.each(
        lambda side: checker.require_number(*side, checker.may_roll), (first, second)
    )
    if operator == "/" and isinstance(right, Const) and not right.value:
        checker.fail(messages.values.division_by_zero(second[1]))
    whole = operator != "/" and left.type == right.type == WHOLE
    return Op(OPCODES[operator], WHOLE if whole else NUMBER, (left, right), span)


def _negated(operand: Expr, span: Span) -> Expr:
    if operand.type.form == "dice":
        return Op("scale_dice", operand.type, (operand, Const(WHOLE, -1)), span)
    return Op("negate", operand.type, (operand,), span)


def _dice_arithmetic(
    checker: Checker, operator: str, first: Operand, second: Operand, span: Span
) -> Expr:
    (left, _), (right, _) = first, second
    shared = types.common(left.type, right.type)
    if operator == "+" and left.type == right.type:
        return Op("add_dice", left.type, (left, right), span)
    for expr, place in (first, second):
        if not expr.type.is_dice_of_numbers:
            checker.require_number(expr, place)
    if operator == "/" or shared is None:
        _, place = first if left.type.form == "dice" else second
        checker.fail(messages.values.fraction_of_dice(place, span, checker.may_roll))
    if operator == "-":
        right = _negated(right, span)
    if left.type == WHOLE:
        left, right = right, left
    if right.type == WHOLE:
        return Op("scale_dice" if operator == "*" else "add_bonus", shared, (left, right), span)
    return Op("multiply_dice" if operator == "*" else "add_dice", shared, (left, right), span)


def _list_operands(checker: Checker, node: tree.Binary, hint: Type | None) -> tuple[Expr, Expr]:
    def beside(side: tree.Node, other: Expr) -> Expr:
        like = types.as_hint(other.type, hint) if other.type.is_settled else hint
        return checker.check(side, like)

    if checker.is_unclear(node.left):
        right = checker.check(node.right, hint)
        return beside(node.left, right), right
    left = checker.check(node.left, hint)
    return left, beside(node.right, left)


def _joined_lists(checker: Checker, first: Operand, second: Operand, span: Span) -> Expr:
    (left, left_span), (right, right_span) = first, second
    if not (left.type.is_sequence and right.type.is_sequence):
        item_span = right_span if left.type.is_sequence else left_span
        checker.fail(messages.lists.list_plus_item(item_span))
    item = types.common(left.type.inner, right.type.inner)
    if item is None:
        checker.fail(messages.values.unlike(right_span, right.type, left_span, left.type))
    joined = types.list_of(item)
    sides = (checker.convert(side, joined, span) for side in (left, right))
    return Op("join", joined, tuple(sides), span)


def _refuse_book_figures(checker: Checker, test: tree.Binary) -> None:
    """`x is 1-3` and `x in [99, 00]` would quietly test for other numbers."""
    is_ordering = test.operator in ("<", "<=", ">", ">=")
    right = test.right
    for figure in right.items if isinstance(right, tree.Collection) else (right,):
        is_spaced = figure is right and test.operator in ("in", "not in")
        if isinstance(figure, tree.Binary) and notation.is_dashed_range(figure, is_spaced):
            checker.fail(messages.lists.dashed_range(figure, None if is_ordering else test, None))
        if isinstance(figure, tree.Literal) and figure.span.text == "00":
            checker.fail(messages.lists.double_zero(figure.span))


def _comparison(checker: Checker, node: tree.Binary, wanted: Type | None) -> Expr:
    ordering = node.operator not in ("==", "!=")
    refused: set[str] = set()
    written: dict[bool, Expr] = {}
    _refuse_book_figures(checker, node)
    if wanted != FLAG and missing_roll.is_pool_against_target(node):
        checker.fail(messages.missing_roll.pool_against_target(node, wanted, checker.may_roll))

    def check(side: tree.Node, hint: Type | None) -> Expr:
        expr = written[side is node.left] = checker.check(side, hint)
        if ordering and not expr.type.is_ordered:
            if expr.type.form in refused - {"dice"}:
                raise Abandoned
            refused.add(expr.type.form)
            checker.fail(messages.values.unordered(side.span, expr.type, checker.may_roll))
        is_item = len(written) == 2 and not written[True].type.is_sequence
        if is_item and not ordering and written[False].type == types.list_of(written[True].type):
            checker.fail(messages.lists.is_for_in(node, written[True].type))
        return expr

    left, right = checker.alike([node.left, node.right], None, check)
    percentages.check_comparison(checker.context, node, written[True], written[False])
    missing_roll.check_test(checker, node, written[True], written[False])
    return Op(OPCODES[node.operator], FLAG, (left, right), node.span)


def _membership(checker: Checker, node: tree.Binary) -> Expr:
    _refuse_book_figures(checker, node)
    if checker.is_unclear(node.left):
        items = checker.check(node.right)
        item = checker.check(node.left, items.type.item)
    else:
        item = checker.check(node.left)
        items = checker.check(node.right, types.list_of(types.as_hint(item.type)))
    if not items.type.is_sequence:
        checker.fail(messages.lists.in_needs_list(node, items.type))
    shared = types.common(item.type, items.type.inner)
    if item.type.form == "dice" and items.type.inner.is_numeric:
        checker.require_number(item, node.left.span, checker.may_roll)
    if shared is None:
        checker.fail(messages.values.wrong_type(node.left.span, item.type, items.type.inner))
    missing_roll.check_test(checker, node, item, items)
    if isinstance(items, Op) and items.name == "range" and shared == WHOLE:
        return Op("between", FLAG, (item, *items.args), node.span)
    items = checker.convert(items, types.list_of(shared), node.span)
    return Op("in", FLAG, (checker.convert(item, shared, node.span), items), node.span)
