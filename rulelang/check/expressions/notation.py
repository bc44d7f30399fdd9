"""Tells a rulebook's notation, such as `6/3` or `2-1/2`, from arithmetic."""

import re
from collections.abc import Container, Iterator
from fractions import Fraction
from math import gcd

from rulelang.check import messages
from rulelang.diagnostics import Diagnostic, Span
from rulelang.program import types
from rulelang.program.types import DICE, NUMBER, WHOLE, Type
from rulelang.syntax import tree
from rulelang.syntax.commas import split_numbers

_DIGITS_AND_COMMAS = re.compile(r"[-−+]?[0-9]+(,[0-9]+)+(\.[0-9]+)?%?")
#: Most cells with a sign are this, which needs no closer look.
_DICE_AND_BONUS = re.compile("[0-9]*d[0-9]+ ?[-+] ?[0-9]+")
_SIGNS = ("+", "-", "*", "/")


def problems_in(
    cell: tree.Cell, wanted: Type | None, members: Container[str], is_typed: bool = False
) -> Iterator[Diagnostic]:
    """`is_typed` says that it comes from a host or the command line, and not from a file."""
    if wanted and wanted.leaf.form not in ("whole", "number", "dice"):
        return
    if not is_typed:
        zeros = (part.span for part in cell.parts if part.span.text == "00")
        yield from map(messages.lists.double_zero, zeros)
    if len(cell.parts) == 1 and isinstance(cell.parts[0], tree.Literal):
        return
    if len(cell.parts) > 1:
        yield from _commas(cell, wanted, is_typed)
    pending: list[tuple[tree.Node, Type | None]] = [(part, wanted) for part in cell.parts[::-1]]
    outermost = {part.span for part in cell.parts} if wanted or len(cell.parts) == 1 else set()
    while pending:
        node, here = pending.pop()
        inner = here.inner if here and here.is_sequence else here
        if isinstance(node, tree.Name) and node.formula and node.key not in members:
            node = node.formula
        if isinstance(node, tree.Collection):
            pending += [(item, inner) for item in node.items[::-1]]
        elif isinstance(node, tree.Binding):
            pending.append((node.value, inner))
        elif is_notation(node) and not (is_typed and _is_typed_arithmetic(node)):
            yield _problem(node, here, node.span in outermost)


def is_notation(node: tree.Node) -> bool:
    """Whether these are bare figures and signs, but not one figure, fraction or set of dice."""
    if not isinstance(node, tree.Unary | tree.Binary) or is_bracketed(node.span):
        return False
    if "(" in node.span.text or _DICE_AND_BONUS.fullmatch(node.span.text):
        return False
    parts = list(tree.walk(node))
    if not all(map(_is_figure_or_sign, parts)):
        return False
    if any(isinstance(part, tree.DiceLiteral) for part in parts):
        return not _is_ordinary_dice(node)
    fraction = _lowest_terms(node)
    return not (isinstance(_unsigned(node), tree.Literal) or (fraction and fraction < 1))


def _is_typed_arithmetic(node: tree.Node) -> bool:
    """A caller may type a sum, or anything that we print, such as `7/2` and `d4 - d8`."""
    signs = [part for part in tree.walk(node) if isinstance(part, tree.Binary)]
    return bool(_lowest_terms(node)) or not any(
        sign.operator == "/"
        or is_dashed_range(sign, spaced=sign is node)
        or (_is_range_of_dice(sign) and " - " not in sign.span.text)
        for sign in signs
    )


def is_bracketed(span: Span) -> bool:
    """Whether a round bracket opens just before this, and isn't a call's."""
    before = span.source.text[max(0, span.start - 40) : span.start].rstrip(" \t")
    return before.endswith("(") and not (before[-2:-1].isalnum() or before[-2:-1] == "_")


def is_dashed_range(node: tree.Node, spaced: bool = False) -> bool:
    """Whether a subtraction reads as a range: `1-6`, `19 – 20` or `96-00`, and maybe `1 - 6`."""
    match node:
        case tree.Binary(
            left=tree.Literal(type="whole", value=int(low)),
            operator="-",
            right=tree.Literal(type="whole", value=int(high), span=end),
        ) if "(" not in node.span.text:
            is_plain_minus = re.search(r"\s[-−]|[-−]\s", node.span.text)
            return low < (100 if end.text == "00" else high) and (spaced or not is_plain_minus)
    return False


def is_decimal_comma(cell: tree.Cell) -> bool:
    return len(cell.parts) == 2 and bool(_DIGITS_AND_COMMAS.fullmatch(cell.span.text))


def _commas(cell: tree.Cell, wanted: Type | None, is_typed: bool) -> Iterator[Diagnostic]:
    span = cell.span
    if wanted and not wanted.is_sequence:
        if _DIGITS_AND_COMMAS.fullmatch(span.text):
            yield messages.notation.comma_in_number(span, may_be_decimal=wanted == NUMBER)
        return
    for number in split_numbers(cell.parts):
        # A shell makes spaces awkward, so `100,200` is taken as it comes.
        is_plain_list = is_typed and re.fullmatch("[0-9]{3}(,[1-9][0-9]{2})+", number.span.text)
        if "thousands" in number.readings and not is_plain_list:
            yield messages.notation.comma_in_number(number.span, was_accepted=True)


def _problem(node: tree.Node, wanted: Type | None, stands_alone: bool) -> Diagnostic:
    is_sound = _is_sound(node, wanted)
    if not wanted and not stands_alone:
        wanted = types.list_of(NUMBER)
    if isinstance(node, tree.Binary) and is_dashed_range(node, spaced=True):
        is_tight = len(node.span.text.split()) == 1 or bool(wanted and wanted.leaf == DICE)
        was_refused = stands_alone and is_tight and node.right.span.text != "00"
        return messages.notation.range_for_value(node, wanted, is_sound and not was_refused)
    return messages.notation.book_notation(node, wanted, is_sound)


def key_problem(node: tree.Node, among_dice: bool) -> Diagnostic:
    wanted = types.list_of(DICE) if among_dice else NUMBER
    return messages.notation.book_notation(node, wanted, _is_sound(node, wanted))


def _is_sound(node: tree.Node, wanted: Type | None) -> bool:
    """Whether, as arithmetic, these figures give a value of the wanted type."""
    parts = list(tree.walk(node))
    divisors = [p.right for p in parts if isinstance(p, tree.Binary) and p.operator == "/"]
    has_dice = any(isinstance(part, tree.DiceLiteral) for part in parts)
    if divisors or any(isinstance(p, tree.Literal) and p.type == "number" for p in parts):
        by_zero = any(isinstance(p, tree.Literal) and p.span.text == "0" for p in divisors)
        return not (has_dice or by_zero) and (not wanted or types.fits(NUMBER, wanted.leaf))
    return not wanted or types.fits(DICE if has_dice else WHOLE, wanted.leaf)


def _is_figure_or_sign(node: tree.Node) -> bool:
    if isinstance(node, tree.Unary | tree.Binary):
        return node.operator in _SIGNS
    if isinstance(node, tree.Literal):
        return node.type in ("whole", "number")
    return isinstance(node, tree.DiceLiteral)


def _unsigned(node: tree.Node) -> tree.Node:
    return node.operand if isinstance(node, tree.Unary) else node


def _lowest_terms(node: tree.Node) -> Fraction | None:
    """The size of a fraction, if this is one in its lowest terms."""
    if isinstance(node, tree.Binary) and node.operator == "/":
        match _unsigned(node.left), node.right:
            case tree.Literal(value=int(top)), tree.Literal(value=int(bottom)) if bottom > 1:
                return Fraction(top, bottom) if gcd(top, bottom) == 1 else None
    return None


def _is_ordinary_dice(node: tree.Node) -> bool:
    """Dice and whole numbers, added and subtracted, where the dice may have a factor."""
    if not isinstance(node, tree.Binary):
        figure = _unsigned(node)
        return isinstance(figure, tree.DiceLiteral) or getattr(figure, "type", "") == "whole"
    if node.operator in ("+", "-"):
        return not _is_range_of_dice(node) and all(map(_is_ordinary_dice, tree.children(node)))
    match _unsigned(node.left), node.operator, _unsigned(node.right):
        case tree.DiceLiteral(), "*", tree.Literal(type="whole"):
            return True
        case tree.Literal(type="whole"), "*", tree.DiceLiteral():
            return "×" not in node.span.text  # a book's `2×d6` is two attacks
    return False


def _is_range_of_dice(node: tree.Binary) -> bool:
    """`d4-d8` and `d6+1-d6+3` run upward, unlike `d8 - d4`."""
    last = node.right
    if node.operator != "-" or not isinstance(last, tree.DiceLiteral):
        return False
    first = next((p for p in tree.walk(node.left) if isinstance(p, tree.DiceLiteral)), None)
    if not first:
        return False
    low, high = (dice.count * (dice.sides or 1) for dice in (first, last))
    is_tight = len(node.span.text.split()) == 1
    return low < high or (low == high and is_tight and first is not node.left)
