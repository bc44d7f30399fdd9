"""A procedure with its arguments: the inputs and fixed rolls that one question is about."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from typing import Any

from rulelang.diagnostics import Fault, RuleError, Span
from rulelang.engine.api.bad_inputs import bad_inputs
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.codegen.module import locate
from rulelang.engine.fixed_rolls import FixedRoll, LooselyFixed, fix_results
from rulelang.engine.games.policy import Goal, Policy
from rulelang.engine.instance.problems import Problems
from rulelang.engine.resolve.binding import Unusual
from rulelang.engine.values import EntryName
from rulelang.limits import Meter
from rulelang.names import name_key
from rulelang.program.decisions import CHOSEN
from rulelang.program.declarations import Playing
from rulelang.program.nodes import Op, Var

_THEN = re.compile(r"\sthen\s", re.IGNORECASE)
#: What percentile dice show for 100.
_DOUBLE_ZERO = re.compile(r"(?<![^\s,\[])00(?![^\s,\]])")
_NOWHERE: Mapping[str, Span] = {}


class Call:
    __slots__ = (
        "compiled",
        "fixed",
        "fixed_at",
        "fixed_rolls",
        "given",
        "playing",
        "policy",
        "values",
    )

    def __init__(
        self,
        compiled: CompiledProcedure,
        inputs: Any,
        fixed_rolls: tuple[FixedRoll, ...],
        meter: Meter | None = None,
    ) -> None:
        #: With rolled starts, it isn't the procedure's plain one.
        self.compiled, self.fixed_rolls = compiled, fixed_rolls
        self.fixed = tuple([roll.name for roll in fixed_rolls]) if fixed_rolls else ()
        #: Where an example fixes each roll.
        self.fixed_at = _NOWHERE
        #: The names that the caller gave, as they were spelled.
        self.given: Iterable[str] = inputs or ()
        #: What best play seeks, if the odds or the fight are to have it; and what it last found.
        self.playing: Playing | None = None
        self.policy: Policy | None = None
        meter = meter or Meter(compiled.limits, "run_work")
        try:
            try:
                bound = compiled.bind(meter, inputs)
            except Unusual:
                bound = self._bind_unusual(meter, inputs)
        except (Fault, RuleError) as error:
            if isinstance(error, Fault):
                error = error.at(locate(error.__traceback__) or compiled.span)
            found = bad_inputs(compiled, inputs) if type(error) is RuleError else []
            raise (RuleError(found) if found else error) from None
        #: One for each of `compiled.slots`, with None for what is yet to be rolled, and then each
        #: fixed roll.
        self.values = bound + fixed_rolls

    def _bind_unusual(self, meter: Meter, inputs: Any) -> tuple[Any, ...]:
        compiled, reader = self.compiled, self.compiled.instance.reader
        given = reader.expanded(inputs, compiled.procedure)
        items = []
        for key in sorted(given):
            item = reader.port(compiled.procedure, key)
            assert item, "`expanded` refuses any other name"
            items.append(item._replace(slot=reader.slot_for(item.slot, given[key])))
        self.compiled, bind, positions = compiled.started(tuple(items))
        self.given = [item.whole.key for item in items]
        return tuple(map(bind(meter, given).__getitem__, positions))

    def goal(self, is_fight: bool) -> Goal | None:
        return self.compiled.goal(self.fixed, self.playing, is_fight) if self.playing else None

    def later(self, values: Sequence[Any], tracks: Iterable[str]) -> "Call":
        """The call that a round of its fight amounts to. Messages will show these `tracks`."""
        later = copy(self)
        later.compiled, later.given = self.compiled.plain, [*self.given, *tracks]
        later.values = (*values[: len(later.compiled.slots)], *self.fixed_rolls)
        return later

    def likeness(self, wanted: Collection[Var]) -> Hashable:
        """It is equal for two calls if no more than these values can tell them apart."""
        pairs = zip(self.compiled.slots, self.values, strict=False)
        return self.compiled, *[value for slot, value in pairs if slot.var in wanted]

    def needed(self, of: Sequence[str], when: str | None = None) -> Sequence[Var]:
        """The values that can change these odds, or make the run fail."""
        return self.compiled.needed(self.fixed, self.compiled.asked_of_run(tuple(of), when))

    def needed_in_fight(self, of: Sequence[str] = (), when: str | None = None) -> Sequence[Var]:
        compiled = self.compiled
        asked = compiled.asked_of_fight(tuple(of), when, False)
        one_round = compiled.round(self.fixed, compiled.renewed(self.given), asked)
        # An output's default may be all that there is of it.
        defaults = [slot.var for slot in compiled.slots if one_round.kept]
        return (*one_round.steady, *one_round.state, *defaults)


def read_fixed_rolls(
    compiled: CompiledProcedure,
    rolled: Any,
    payer: Meter | None = None,
    chosen: Any = None,
    inputs: Any = None,
) -> tuple[FixedRoll, ...]:
    """In the order of their names. A list, or text with `then`, gives one result a pass.

    If one is bad, the error has what is wrong with the `inputs` too.
    """
    by_key = compiled.instance.reader.by_key
    fixed = by_key(rolled or None, "fixed rolls")
    if chosen:
        fixed |= {CHOSEN + key: value for key, value in by_key(chosen, "fixed decisions").items()}
    try:
        rolls = tuple(
            [_read(compiled, key, fixed[key], len(fixed), payer) for key in sorted(fixed)]
        )
    except RuleError as error:
        if type(error) is not RuleError:
            raise
        problems = Problems()
        for key in fixed:
            with problems.noting(key.removeprefix(CHOSEN)):
                _read(compiled, key, fixed[key], len(fixed), payer)
        others = [] if inputs is None else bad_inputs(compiled, inputs)
        raise RuleError(others + problems.found) from None
    for roll in rolls if type(rolled) is LooselyFixed else ():
        roll.is_strict = False
    return rolls


def _read(
    compiled: CompiledProcedure, name: str, given: Any, among: int, payer: Meter | None
) -> FixedRoll:
    try:
        roll = compiled.fixable(name)[0]
        results = _series(roll, given)
        compiled.limits.check("list_length", len(results))
    except Fault as fault:
        raise fault.at(compiled.span) from None
    read, among = compiled.instance.reader.read_as, among * len(results)
    readings, shown = [], name.removeprefix(CHOSEN)
    for result in results:
        is_roll = type(result) is not int and shown == name
        if is_roll and (meanings := _double_zero_meanings(roll, result)):
            readings.append([read(roll.type, m, shown, roll.span, among, payer) for m in meanings])
        else:
            readings.append([read(roll.type, result, shown, roll.span, among, payer)])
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
