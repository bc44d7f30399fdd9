"""Reads the rolls that a caller fixes, and sees that none of their results is dropped."""

import random
import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from itertools import islice
from typing import Any

from rulelang.check.declarations.examples import fixed_draws
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.cases import Case
from rulelang.engine.api.variants import Variants
from rulelang.engine.odds.query import Query
from rulelang.engine.pins import Pin, pin_results, surplus
from rulelang.engine.values import EntryName
from rulelang.limits import Meter
from rulelang.names import name_key
from rulelang.program.nodes import Op

_THEN = re.compile(r"\sthen\s", re.IGNORECASE)
#: What percentile dice show for 100.
_DOUBLE_ZERO = re.compile(r"(?<![^\s,\[])00(?![^\s,\]])")
_TRIES = 200


def read_pins(variants: Variants, rolled: Any, payer: Meter | None = None) -> tuple[Pin, ...]:
    """In the order of their names. A list, or text with `then`, gives one result a pass."""
    fixed = variants.instance.reader.by_key(rolled, "fixed rolls")
    return tuple([_pin(variants, name, fixed[name], len(fixed), payer) for name in sorted(fixed)])


def _pin(variants: Variants, name: str, given: Any, among: int, payer: Meter | None) -> Pin:
    try:
        roll = fixed_draws(variants.procedure, name.split("."))[-1]
        results = _series(roll, given)
        variants.limits.check("list_length", len(results))
    except Fault as fault:
        raise fault.at(variants.procedure.name.span) from None
    read, among = variants.instance.reader.read_as, among * len(results)
    readings = []
    for result in results:
        if type(result) is not int and (meanings := _double_zero_meanings(roll, result)):
            readings.append([read(roll.type, m, name, roll.span, among, payer) for m in meanings])
        else:
            readings.append([read(roll.type, result, name, roll.span, among, payer)])
    return pin_results(name, roll, readings)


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


def refuse_surplus(pins: Sequence[Pin]) -> None:
    """After a question that has followed every way that the dice can fall."""
    for pin in pins:
        if pin.length > 1 and (fault := surplus(pin)):
            raise fault.at(pin.roll.span)


def look_for_surplus(case: Case, is_fight: bool = False, payer: Meter | None = None) -> None:
    """For a question that only rolls. Other dice may reach the results that its own don't.

    A few runs usually show that they do. Failing that, it tries every way, if that is quick.
    """
    if not has_unused_results(case.pins):
        return
    limits, rng = case.variants.limits, random.Random(0)
    query, rolling = Query(limits), Meter(limits, "run_work")
    query.left = limits.run_work
    runs = (
        copy(case).sample_fights(rng, _TRIES, rolling)
        if is_fight
        else case.sample(rng, (), rolling)
    )
    # A failure here is on a path that the caller's own dice may never take.
    with suppress(RuleError):
        for _ in islice(runs, _TRIES):
            if not has_unused_results(case.pins):
                break
    with suppress(RuleError):
        if has_unused_results(case.pins):
            _ = copy(case).fight(query, 0) if is_fight else case.count(query, ())
    if payer:
        payer.left -= 2 * limits.run_work - rolling.left - query.left
    refuse_surplus(case.pins)


def has_unused_results(pins: Sequence[Pin]) -> bool:
    return any(pin.reached < pin.length for pin in pins if pin.length > 1)
