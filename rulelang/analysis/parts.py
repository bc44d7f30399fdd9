"""Ways to look over loaded rules, which handouts and diffs share."""

from collections.abc import Iterable, Iterator
from typing import Any

from rulelang.diagnostics import Span
from rulelang.engine.values import bulk, display, exact_text
from rulelang.program.declarations import Program, Use
from rulelang.program.nodes import Apply, Constant, Expr, Formula, KeyRange
from rulelang.program.traversal import expressions_in, walk
from rulelang.program.types import Type

#: In characters. A list can hold one long text a million times at little cost, until it is written.
_LONGEST_LIST = 50_000


def all_expressions(program: Program) -> Iterator[Expr]:
    """Every part of every formula in the rules, examples aside."""
    pending = list(_roots(program))
    seen: set[Formula] = set()
    while pending:
        for part in walk(pending.pop()):
            yield part
            if isinstance(part, Apply) and part.formula not in seen:
                seen.add(part.formula)
                pending.append(part.formula.body)


def uses_by_span(program: Program) -> dict[Span, Use]:
    """What each name in a formula stands for."""
    return {use.span: use for use in program.uses}


def value_text(value: Any, found: Type) -> str:
    """As `display`, but a list is written as a cell has it, without brackets."""
    if found.is_sequence and bulk(value, _LONGEST_LIST) > _LONGEST_LIST:
        return f"a long list of {len(value):,}"
    text = display(value, found)
    return text[1:-1] if found.is_sequence and value else text


def range_text(key: KeyRange) -> str:
    low, high = ("" if end is None else exact_text(end) for end in (key.low, key.high))
    if not (low and high):
        return f"{low} or more" if low else f"{high} or less"
    return low if low == high else f"{low} to {high}"


def _roots(program: Program) -> Iterable[Expr]:
    for constant in program.constants:
        if isinstance(constant, Constant):
            yield constant.value
        else:
            yield from (cell for row in constant.cells for cell in row)
    for procedure in program.procedures.values():
        yield from expressions_in(procedure)
