"""Mistakes in lists and ranges, and in the cells that hold them."""

from collections.abc import Iterable, Sequence

from rulelang.check.messages.notation import dice_for_range
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import listing, one_line
from rulelang.program.types import DICE, WHOLE, Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, across, called, end_of, error, keeping, operand, start_of

_PERCENTILE = "For the top of percentile dice, write {}"


def list_plus_item(span: Span) -> Diagnostic:
    message = f"`+` joins a list only to another list, and `{span.brief}` isn't one."
    fix = write(span, f"[{span.text}]", "To add it as an item, write {}")
    return error("list-plus-item", message, span, fix, "For the list's total, use `sum(...)`.")


def in_needs_list(test: tree.Binary, found: Type) -> Diagnostic:
    span = test.right.span
    message = f"`in` looks through a list, but `{span.brief}` is {found.in_words()}."
    fix = _retested(test, "is" if test.operator == "in" else "is not", "To compare with one value")
    hint = "Several go in a list or a range, such as `[1, 5]` or `1 to 3`."
    return error("in-needs-list", message, span, fix, hint)


def is_for_in(test: tree.Binary, found: Type) -> Diagnostic:
    items, item = test.right.span, test.left.span
    message = f"`{items.brief}` is a list, but `{item.brief}` is {found.in_words()}."
    fix = _retested(test, _membership(test), "To ask whether the list has it")
    return error("is-for-in", message, items, fix)


def _membership(test: tree.Binary) -> str:
    return "in" if test.operator in ("==", "in") else "not in"


def _retested(test: tree.Binary, operator: str, lead: str, right: str = "") -> Fix:
    left = test.left.span
    is_loose = isinstance(test.left, tree.Conditional) or left.start > test.span.start
    text = f"{operand(left) if is_loose else left.text} {operator} {right or test.right.span.text}"
    return write(test.span, text, f"{lead}, write {{}}")


def dashed_range(node: tree.Binary, test: tree.Binary | None, wanted: Type | None) -> Diagnostic:
    """`test` is the `is` or `in` that has it on the right, or in a list on the right."""
    low, high = int(node.left.span.text), int(node.right.span.text) or 100
    numbers = f"{low} to {high}"
    advice: list[Advice] = [f"A range is tested with `in`, as in `x in {numbers}`."]
    if test and isinstance(test.right, tree.Collection) and test.right.items[1:]:
        if high - low < 20:
            each = ", ".join(map(str, range(low, high + 1)))
            advice = [write(node.span, each, "For every number in it, write {}")]
    elif test:
        advice = [_retested(test, _membership(test), "To test for a range", numbers)]
    elif wanted and wanted.form == "list":
        advice = [write(node.span, numbers, "For every number in it, write {}")]
    elif wanted == DICE:
        advice = [write(node.span, dice_for_range(low, high), "For a roll in that range, write {}")]
    if not (test and test.right is node and test.operator in ("in", "not in")):
        spaced = f"{node.left.span.text} - {int(node.right.span.text)}"
        advice.append(keeping(write(node.span, spaced, "To subtract, write {}")))
    message = f"In a formula, `{node.span.brief}` is a subtraction, and not a range."
    return error("dash-for-range", message, node.span, *advice)


def empty_range(node: tree.Binary) -> Diagnostic:
    meant, why = _turned(node), "a range only counts upward"
    if node.right.span.text == "00":
        meant, why = write(node.right.span, "100", _PERCENTILE), "`00` is zero here"
    message = f"`{node.span.brief}` is always empty, since {why}."
    fix = keeping(write(node.span, "1 to 0", "For an empty list, write {}"))
    return error("empty-range", message, node.span, meant, fix)


def double_zero(span: Span) -> Diagnostic:
    message = "`00` is zero here, though percentile dice show it for 100."
    fix = write(span, "100", _PERCENTILE)
    return error("double-zero", message, span, fix, keeping(write(span, "0", "For zero, write {}")))


def backward_run(node: tree.Binary, owner: Type) -> Diagnostic:
    first, last = node.left.span.brief, node.right.span.brief
    message = f"`{first}` comes after `{last}` in `{owner.name}`, so this is always empty."
    return error("empty-range", message, node.span, _turned(node))


def _turned(node: tree.Binary) -> Fix:
    low, high = node.right.span, node.left.span
    title = f"Put the ends the other way round: `{low.brief} to {high.brief}`"
    return Fix(title, (Edit(high, low.text), Edit(low, high.text)))


def run_of_entries(span: Span, owner: Type) -> Diagnostic:
    message = f"The entries of `{owner.name}` have no order, so `to` can't run between them."
    hint = "Name each one, with commas between them. Only the members of a `choice` have an order."
    return error("no-order", message, span, hint)


def not_a_list(span: Span, found: Type, may_roll: bool) -> Diagnostic:
    advice: list[Advice] = ["Use a list, such as `[1, 2, 3]` or `1 to 3`."]
    if found.form == "dice" and may_roll:
        advice = [called("rolls", span, "For each die's result, write {}")]
    elif found == WHOLE:
        advice = [write(span, f"1 to {operand(span)}", "To count up to it, write {}")]
    message = f"`{span.brief}` is {found.in_words()}, but a list is needed here."
    return error("not-a-list", message, span, *advice)


def always_empty(span: Span) -> Diagnostic:
    return error("empty-list", "This list is always empty.", span, "Put at least one value in it.")


def half_named_list(span: Span) -> Diagnostic:
    message = "Only some of these values have a name."
    hint = "Name all of them, as in `[head = 4, body = 6]`, or none. A comparison has `==`."
    return error("half-named-list", message, span, hint)


def given_twice(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is given twice."
    return error("given-twice", message, name.span, "Take one of them out.")


def members_missing(span: Span, keys: Type, missing: Iterable[str]) -> Diagnostic:
    message = f"This has no value for {listing(missing, 'or')}."
    hint = f"Give one for every {keys.name}, or one for all the rest, as in `else = 0`."
    return error("members-missing", message, span, hint)


def else_alone(name: tree.Name) -> Diagnostic:
    message = "Nothing here says whose members `else` stands for."
    hint = "Name one of them, or give the type, as in `whole per location`."
    return error("else-alone", message, name.span, hint)


def no_positions(span: Span, found: Type) -> Diagnostic:
    message = f"Square brackets pick an item from a list, but this is {found.in_words()}."
    hint = "For one value for each member of a choice, use a type such as `whole per location`."
    return error("no-positions", message, span, hint)


def position_below_one(span: Span) -> Diagnostic:
    first = write(span, "1", "For the first item, write {}") if span.text == "0" else None
    last = "The last is at the list's length, as in `xs[length(xs)]`."
    return error("position-below-one", "Positions count from 1.", span, first, last)


def one_value_needed(cell: tree.Cell, wanted: Type, what: str) -> Diagnostic:
    if not cell.parts:
        hint = f"Give {wanted.in_words()}."
        return error("no-value", f"{what} has no value.", cell.span, hint)
    hint = f"Keep one of them. To allow several, its type must be `list of {wanted}`."
    message = f"{what} takes one value, but here are {len(cell.parts)}."
    return error("several-values", message, cell.span, hint)


def list_without_commas(node: tree.Binary, names: Sequence[tree.Name], owner: Type) -> Diagnostic:
    """`thorax-hip` may be a run of members, as `1-3` is of numbers."""
    span, words = node.span, [name.span.text for name in names]
    places = [owner.positions[name.key] for name in names]
    is_run = node.operator == "-" and len(names) == 2 and places[0] + 1 < places[1]
    has_order = is_run and owner.form == "choice"
    message = "Several names in a cell are separated by commas."
    run = write(span, " to ".join(words), "For these and all between them, write {}")
    fix = write(span, ", ".join(words), "For just these, write {}" if is_run else "Write {}")
    return error("list-without-commas", message, span, run if has_order else None, fix)


def length_of_tests(node: tree.Call) -> Diagnostic:
    message = "`length` counts every item of this list, whether it is yes or no."
    fix = write(node.name.span, "count", "For how many are yes, write {}")
    return error("length-of-tests", message, node.span, fix, _length_regardless(node))


def _length_regardless(node: tree.Call) -> Fix:
    """The tests stay, unless they plainly can't roll, fail, or be all that reads some value."""
    (items,) = node.arguments
    kept, before, after = items.span, "[1 for each flag in ", "]"
    if isinstance(items, tree.Conditional):
        before, after = f"{before}(", f"){after}"
    replaced = start_of(kept), end_of(kept)
    match items:
        case tree.Comprehension(
            item=test, clauses=[tree.Clause(name=tree.Name() as name) as only]
        ) if _reads_only(test, name) and "#" not in items.span.text:
            kept, before, after = only.value.span, "", ""
            replaced = across(replaced[0], start_of(kept)), across(end_of(kept), replaced[1])
        case tree.Comprehension(item=test):
            kept, before, after = test.span, "if ", " then 1 else 0"
            replaced = start_of(kept), end_of(kept)
    edits = Edit(replaced[0], before), Edit(replaced[1], after)
    text = node.span.source.text
    start, end = text[node.span.start : replaced[0].start], text[replaced[1].end : node.span.end]
    shown = one_line(f"{start}{before}{kept.brief}{after}{end}", 80)
    return Fix(f"For how many there are in all, write `{shown}`", edits, keeps_figures=True)


def _reads_only(test: tree.Node, name: tree.Name) -> bool:
    return all(
        part == name
        or isinstance(part, tree.Literal | tree.Unary)
        or (isinstance(part, tree.Binary) and part.operator != "/")
        for part in tree.walk(test)
    )
