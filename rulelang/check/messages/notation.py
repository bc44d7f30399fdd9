"""Figures and signs that mean one thing in a rulebook's table, and another as arithmetic."""

import re
from fractions import Fraction

from attrs import evolve

from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import USUAL_SIDES, Advice, error, keeping

_PLUS_OR_MINUS = re.compile(r"(?<=[\w%!])\s*([-−–—‐‑+])\s*")


def dice_for_range(low: int, high: int) -> str:
    """The dice that a book means by `2-12` or `2-7`: those with the least bonus."""
    ways = [
        (abs(low - count), count, sides)
        for sides in USUAL_SIDES + (high - low + 1,) * (0 < high - low < 3)
        for count in [(high - low) // (sides - 1)]
        if count * (sides - 1) == high - low
    ]
    if not ways:
        return f"d{high}" if low == 1 and high not in (66, 666) else f"die({low} to {high})"
    _, count, sides = min(ways)
    bonus = f" {'+' if low > count else '-'} {abs(low - count)}" * (low != count)
    return f"{count if count > 1 else ''}d{sides}{bonus}"


def range_for_value(node: tree.Binary, wanted: Type | None, was_accepted: bool) -> Diagnostic:
    span = node.span
    low, high = int(node.left.span.text), int(node.right.span.text) or 100
    rolled = write(span, dice_for_range(low, high), "For a roll in that range, write {}")
    listed = write(span, f"{low} to {high}", "For every number in it, write {}")
    advice: list[Advice] = ["For a roll, the type must be `dice`, and for every number, a list."]
    if not wanted:
        advice = [rolled, listed]
    elif wanted.leaf.form == "dice":
        advice = [rolled]
    elif wanted.form == "list":
        advice = [listed]
    message = f"`{span.brief}` is a range, which only a table's key can be."
    return error("range-for-value", message, span, *advice, _as_sum(span) if was_accepted else None)


def book_notation(node: tree.Node, wanted: Type | None, is_sound: bool) -> Diagnostic:
    """`is_sound` says that as arithmetic, it has a value of the wanted type."""
    span, may_list = node.span, bool(wanted and wanted.form == "list")
    looks = "a rulebook's notation"
    advice: Advice = "Write the one figure that it comes to."
    match node:
        case tree.Binary(
            left=tree.Literal(type="whole", value=int(units)),
            operator="-",
            right=tree.Binary(
                left=tree.Literal(type="whole", value=int(top)),
                operator="/",
                right=tree.Literal(type="whole", value=int(bottom)),
            ),
        ) if 0 < top < bottom:
            looks = "a whole number and a fraction"
            advice = write(span, _mixed(units, Fraction(top, bottom)), "For both, write {}")
        case tree.Binary(left=tree.Literal(), operator="*", right=tree.DiceLiteral()):
            looks = "several rolls"
            each = f"dice({node.left.span.text}, {node.right.span.text})"
            advice = write(span, each, "To add up separate rolls, write {}")
        case tree.Binary(operator="-", right=tree.DiceLiteral()):
            looks = "a range of dice"
            advice = _each_size(node) if may_list else _first(node, "For the least")
        case tree.Binary(operator="/"):
            looks = "two ratings" if span.text.count("/") < 2 else "several ratings"
            listed = write(span, re.sub(r"\s*[/÷]\s*", ", ", span.text), "For a list, write {}")
            advice = listed if may_list else _first(node, "For the first")
        case tree.Binary(operator="+" | "-") if not {"*", "×"} & set(span.text):
            looks = "several figures"
            advice = _first(node, "For the first")
    message = f"`{span.brief}` reads as {looks}, so I won't work it out as arithmetic."
    return error("book-notation", message, span, advice, _as_sum(span) if is_sound else None)


def comma_in_number(
    span: Span, was_accepted: bool = False, may_be_decimal: bool = True
) -> Diagnostic:
    text = span.text
    is_grouped = re.fullmatch(r"\D?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?%?", text)
    advice: Advice = "Write one number here, with no commas."
    if is_grouped:
        advice = write(span, text.replace(",", ""), "For one number, write {}")
    elif may_be_decimal and text.count(",") == 1 and "." not in text:
        advice = write(span, text.replace(",", "."), "For a decimal, write {}")
    listed = keeping(write(span, re.sub(",0*(?=[0-9])", ", ", text), "For a list, write {}"))
    message = "A number can't have a comma in it, since commas separate the values of a list."
    return error("comma-in-number", message, span, advice, listed if was_accepted else None)


def _as_sum(span: Span) -> Fix:
    spaced = _PLUS_OR_MINUS.sub(lambda sign: " + " if sign[1] == "+" else " - ", span.text)
    return keeping(write(span, f"({spaced})", "For arithmetic, write {}"))


def _first(node: tree.Binary, lead: str) -> Fix:
    first: tree.Node = node.left
    while isinstance(first, tree.Binary) and (node.operator != "/" or first.operator == "/"):
        first = first.left
    title = f"{lead}, write {{}}, and give the rest a column of its own"
    span, source = node.span, node.span.source
    fix, row = write(span, first.span.text, title), source.line(span.line).rstrip()
    if not row.lstrip().startswith("|"):
        return fix
    # The rest goes in a comment, so that it isn't lost.
    end = source.line_starts[span.line - 1] + len(row)
    return evolve(fix, edits=(*fix.edits, Edit(Span(source, end, end), f"  # {span.text}")))


def _each_size(node: tree.Binary) -> Fix:
    sizes = [node.left.span.text, node.right.span.text]
    match node.left, node.right:
        case tree.DiceLiteral(count=1, sides=int(low)), tree.DiceLiteral(count=1, sides=int(high)):
            sizes[1:1] = [f"d{sides}" for sides in USUAL_SIDES if low < sides < high]
    return write(node.span, ", ".join(sizes), "For each of them, write {}")


def _mixed(units: int, part: Fraction) -> str:
    thousandths = part * 1000
    if thousandths.denominator == 1:
        return f"{units}.{thousandths.numerator:03}".rstrip("0")
    return f"({units} + {part})"
