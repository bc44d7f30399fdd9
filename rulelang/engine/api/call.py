"""A procedure with its arguments: the inputs and fixed rolls that one question is about."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rulelang.check.declarations.examples import fixed_draws
from rulelang.diagnostics import Fault, Span
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.codegen.module import locate
from rulelang.engine.fixed_rolls import FixedRoll, LooselyFixed, fix_results
from rulelang.engine.values import EntryName
from rulelang.limits import Meter
from rulelang.names import name_key
from rulelang.program.nodes import Op

_THEN = re.compile(r"\sthen\s", re.IGNORECASE)
#: What percentile dice show for 100.
_DOUBLE_ZERO = re.compile(r"(?<![^\s,\[])00(?![^\s,\]])")
_NOWHERE: Mapping[str, Span] = {}


class Call:
    __slots__ = ("compiled", "fixed", "fixed_at", "fixed_rolls", "given", "values")

    def __init__(
        self,
        compiled: CompiledProcedure,
        inputs: Any,
        fixed_rolls: tuple[FixedRoll, ...],
        meter: Meter | None = None,
    ) -> None:
        self.compiled, self.fixed_rolls = compiled, fixed_rolls
        self.fixed = tuple([roll.name for roll in fixed_rolls]) if fixed_rolls else ()
        #: Where an example fixes each roll.
        self.fixed_at = _NOWHERE
        #: The names that the caller gave, as they were spelled.
        self.given: Iterable[str] = inputs or ()
        try:
            bound = compiled.bind(meter or Meter(compiled.limits, "run_work"), inputs)
        except Fault as fault:
            raise fault.at(locate(fault.__traceback__) or compiled.span) from None
        #: Each input and track, and then each fixed roll.
        self.values = bound + fixed_rolls


def read_fixed_rolls(
    compiled: CompiledProcedure, rolled: Any, payer: Meter | None = None
) -> tuple[FixedRoll, ...]:
    """In the order of their names. A list, or text with `then`, gives one result a pass."""
    fixed = compiled.instance.reader.by_key(rolled, "fixed rolls")
    rolls = tuple([_read(compiled, name, fixed[name], len(fixed), payer) for name in sorted(fixed)])
    for roll in rolls if type(rolled) is LooselyFixed else ():
        roll.is_strict = False
    return rolls


def _read(
    compiled: CompiledProcedure, name: str, given: Any, among: int, payer: Meter | None
) -> FixedRoll:
    try:
        roll = fixed_draws(compiled.procedure, name.split("."))[-1]
        results = _series(roll, given)
        compiled.limits.check("list_length", len(results))
    except Fault as fault:
        raise fault.at(compiled.span) from None
    read, among = compiled.instance.reader.read_as, among * len(results)
    readings = []
    for result in results:
        if type(result) is not int and (meanings := _double_zero_meanings(roll, result)):
            readings.append([read(roll.type, m, name, roll.span, among, payer) for m in meanings])
        else:
            readings.append([read(roll.type, result, name, roll.span, among, payer)])
    return fix_results(name, roll, readings)


def _series(roll: Op, given: Any) -> Sequence[Any]:
    if isinstance(given, str) and not isinstance(given, EntryName) and roll.type.form != "text":
        is_name = roll.type.is_named and name_key(given) in roll.type.positions
        return [given] if is_name else _THEN.split(given)
    if not isinstance(given, list | tuple) or not given:
        return [given]
    depth, inner = 0, given
    while isinstance(inner, list | tuple) and depth <= roll.type.depth:
        depth, inner = depth + 1, inner[0] if inner else None
    return given if depth > roll.type.depth or not roll.type.is_sequence else [given]


def _double_zero_meanings(roll: Op, result: Any) -> list[Any]:
    """With each `00` as 0, and as 100. Only the dice can tell which it is."""
    if not isinstance(result, str | list | tuple) or "00" not in result:
        return []
    if not roll.type.leaf.is_numeric:
        return []
    if isinstance(result, str):
        return [_DOUBLE_ZERO.sub(figure, result) for figure in ("0", "100")]
    return [[figure if item == "00" else item for item in result] for figure in (0, 100)]
