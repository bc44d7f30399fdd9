"""Ways to look over loaded rules, which handouts and diffs share."""

from collections.abc import Iterable, Iterator
from typing import Any

from rulelang.check.checked import Constant, Expr, Formula, KeyRange, Op, Program, Use, walk
from rulelang.check.placement import Placement
from rulelang.check.session import Session
from rulelang.check.types import Type
from rulelang.diagnostics import Span
from rulelang.engine.compiling.routine import expressions_of, statements_in
from rulelang.engine.ruleset import Ruleset
from rulelang.engine.values import display, exact_text


def all_expressions(program: Program) -> Iterator[Expr]:
    """Every part of every formula in the rules, examples aside."""
    pending = list(_roots(program))
    seen: set[Formula] = set()
    while pending:
        for part in walk(pending.pop()):
            yield part
            if isinstance(part, Op) and part.name == "apply" and part.data not in seen:
                seen.add(part.data)
                pending.append(part.data.body)


def uses_by_span(program: Program) -> dict[Span, Use]:
    """What each name in a formula stands for."""
    return {use.span: use for use in program.uses}


def placement_of(rules: Ruleset, procedure: str) -> Placement:
    return Placement(Session(rules.limits), rules.program.book.procedures[procedure])


def value_text(value: Any, found: Type) -> str:
    """As `display`, but a list is written as a cell has it, without brackets."""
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
        for port in procedure.ports.values():
            yield from (part for part in (port.default, port.low, port.high) if part)
        yield from (ending.condition for ending in procedure.endings)
        for statement in statements_in(procedure.body):
            yield from expressions_of(statement)
