"""A tactic as a formula to paste after `usually`. If none can be written, `ValueError`."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rulelang.engine.games.tactics.features import Feature, Test
from rulelang.engine.games.tactics.learning import Clause
from rulelang.engine.games.tactics.observations import Observations
from rulelang.program.types import FLAG, list_of


def of_clauses(clauses: Sequence[Clause[Test, Feature]], seen: Observations) -> str:
    """Where one rule says yes or no and the last says the opposite, its condition is enough."""
    branches = []
    for action, together in groupby(clauses, lambda clause: clause.action.meaning):
        tests = (" and ".join(t.meaning.written(seen.literal) for t in c.tests) for c in together)
        is_constant = action.function and not action.text
        value = seen.literal(seen.frame[action][0], action.type) if is_constant else action.text
        branches.append((" or ".join(tests), value))
    *tested, (_, last) = branches
    if last == seen.usual.text:
        last = last[1:-1]
    if len(tested) == 1 and {tested[0][1], last} == {"yes", "no"}:
        return tested[0][0] if last == "no" else f"not ({tested[0][0]})"
    return "".join(f"if {test} then {value} else " for test, value in tested) + last


def of_every_case(needed: Sequence[Feature], seen: Observations) -> str:
    """A balanced tree of tests, on one feature after another. Neighbours that agree are merged."""
    frame = seen.spelled_out(needed)
    needed = sorted(needed, key=lambda each: len(set(frame[each])))
    cases = dict(zip(zip(*(frame[f] for f in needed), strict=True), frame[seen.pick], strict=True))
    room = frame.meter.limits.tokens  # in characters, so that a file is sure to hold it

    def tree(keys: Sequence[tuple[Any, ...]], level: int) -> str:
        frame.meter.spend(10 + 2 * len(keys))
        first = cases[keys[0]]
        if all(cases[key] == first for key in keys):
            return seen.literal(first, seen.pick.type)
        feature, by_value = needed[level], dict[Any, list[tuple[Any, ...]]]()
        for key in keys:
            by_value.setdefault(key[level], []).append(key)
        below, length = {}, 0
        for value, group in by_value.items():
            below[value] = tree(group, level + 1)
            length += len(below[value]) * (len(below[value]) > 100)
            if length > 4 * room:
                raise ValueError
        order = sorted(below) if feature.type.is_ordered else sorted(below, key=below.__getitem__)
        runs = [(text, list(values)) for text, values in groupby(order, below.__getitem__)]
        return _halved(feature, runs, seen)

    if len(text := tree(list(cases), 0)) > room:
        raise ValueError
    return text


def _halved(feature: Feature, runs: list[tuple[str, list[Any]]], seen: Observations) -> str:
    """Each run is a formula, with the feature's values for which it holds."""
    if len(runs) == 1:
        return runs[0][0]
    first, second = runs[: len(runs) // 2], runs[len(runs) // 2 :]
    values = [value for _, run in first for value in run]
    if feature.type.is_ordered or feature.type == FLAG or len(values) == 1:
        sign = "<=" if feature.type.is_ordered else "=="
        test = Test(feature, sign, values[-1]).written(seen.literal)
    else:
        test = f"{feature.text} in {seen.literal(values, list_of(feature.type))}"
    then, otherwise = (_halved(feature, half, seen) for half in (first, second))
    return f"if {test} then {f'({then})' if then.startswith('if ') else then} else {otherwise}"
