"""What a tactic can be told in: the values at a decision, and simple formulas of them."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, islice, repeat
from typing import Any, NamedTuple

from attrs import frozen

from rulelang.diagnostics import Fault
from rulelang.engine.games.tactics.learning import Part
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.notes import one_line
from rulelang.engine.values import brief, display
from rulelang.limits import Meter
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Op, RandomOp, Var
from rulelang.program.traversal import expressions_in, measure, reads, walk
from rulelang.program.types import FLAG, NUMBER, WHOLE, Type, fits
from rulelang.syntax import tree
from rulelang.syntax.fixes import is_free_name

_MOST_HINTS, _LARGEST_HINT = 16, 12
_MOST_PAIRED, _MOST_ITEMS, _MOST_VALUES, _MOST_ACTIONS = 8, 8, 256, 12
_SIGNS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    ">=": (operator.ge, "is at least"),
    "<=": (operator.le, "is at most"),
    ">": (operator.gt, "is more than"),
    "<": (operator.lt, "is less than"),
    "==": (operator.eq, "is"),
    "!=": (operator.ne, "isn't"),
}


@frozen(eq=False)
class Feature:
    """A value in each situation. One with no `function` is given, and not worked out."""

    #: A formula that can stand beside any operator, if it `is_readable` at the decision's line.
    text: str
    type: Type
    is_readable: bool = True
    #: How hard it is to read.
    cost: float = 1
    function: Callable[..., Any] | None = None
    parts: tuple[Feature, ...] = ()
    #: What a reader is told, if that isn't its text.
    words: str = ""

    def __str__(self) -> str:
        return self.words or self.text

    def given(self) -> set[Feature]:
        """What it is worked out from."""
        return {each for part in self.parts for each in part.given()} if self.function else {self}

    def derived(
        self, text: str, found: Type, function: Callable[..., Any], words: str = ""
    ) -> Feature:
        """`text` has `{}` in this one's place."""
        text, words = text.replace("{}", self.text, 1), words or text.replace("{}", str(self), 1)
        return Feature(text, found, self.is_readable, self.cost + 0.2, function, (self,), words)


class Frame(dict[Feature, Sequence[Any]]):
    """Some situations: each feature's value in each."""

    def __init__(self, given: Mapping[Feature, Sequence[Any]], meter: Meter) -> None:
        super().__init__(given)
        self.given, self.meter = list(given), meter
        self.count = len(self[self.given[0]])

    def __missing__(self, feature: Feature) -> Sequence[Any]:
        assert feature.function
        self.meter.spend(self.count)
        function, parts = feature.function, [self[part] for part in feature.parts]
        self[feature] = list(map(function, *parts)) if parts else [function()] * self.count
        return self[feature]

    def taken(self, rows: Sequence[int]) -> Frame:
        self.meter.spend(len(rows) * len(self.given))
        columns = {each: list(map(self[each].__getitem__, rows)) for each in self.given}
        return Frame(columns, self.meter)

    def joined(self, other: Frame) -> Frame:
        return Frame({each: [*self[each], *other[each]] for each in self.given}, self.meter)

    def settles(self, wanted: Feature, known: Iterable[Feature]) -> bool:
        """Whether situations that are alike in what is known are alike in what is wanted."""
        columns = [self[each] for each in known]
        self.meter.spend(self.count * (3 + len(columns)))
        keys = list(zip(*columns, strict=True)) if columns else [()] * self.count
        last = dict(zip(keys, self[wanted], strict=True))
        return all(map(operator.eq, map(last.__getitem__, keys), self[wanted]))

    def has(self, feature: Feature) -> bool:
        """Whether it has a value in every situation."""
        try:
            return None not in self[feature]
        except (Fault, LookupError, ValueError):
            self.meter.spend(0)
            return False


class Test(NamedTuple):
    feature: Feature
    sign: str
    value: Any

    def results(self, frame: Frame) -> Iterator[bool]:
        return map(_SIGNS[self.sign][0], frame[self.feature], repeat(self.value))

    def written(self, constant: Callable[[Any, Type], str] | None = None) -> str:
        """As a formula, given a way to write constants; or else in words."""
        feature, sign, value = self
        name: Callable[[Feature], str] = operator.attrgetter("text") if constant else str
        if feature.type == FLAG:
            return name(feature) if value else f"not {feature.text}"
        left, right = name(feature), (constant or brief)(value, feature.type)
        words = _SIGNS[sign][1]
        if feature.function is operator.add and constant:
            left = left[1:-1]
        elif feature.function is operator.sub:
            left, right = map(name, feature.parts)
            if feature.type == WHOLE and (sign, value) in ((">=", 1), ("<=", -1)):
                sign, value = sign[0], 0
            right += _plus(value)
            words = {"==": "equals", "!=": "differs from"}.get(sign, _SIGNS[sign][1])
        return f"{left} {sign if constant else words} {right}"


def _plus(amount: int | Fraction) -> str:
    return f" {'-+'[amount > 0]} {display(abs(amount), NUMBER)}" if amount else ""


def constant(value: Any, found: Type) -> Feature:
    """A reader wants to know when to do something, so `no` and 0 are dearer."""
    cost = 0.5 if value else {"flag": 1.3, "whole": 0.9}.get(found.form, 0.5)
    return Feature("", found, cost=cost, function=lambda: value, words=brief(value, found))


def parts_of(feature: Feature) -> Iterator[Feature]:
    """A list's items and totals, or a `per`'s."""
    found = feature.type
    if not found.is_sequence:
        return
    places = list(found.keys.positions) if found.keys else list(map(str, range(1, _MOST_ITEMS)))
    for position, place in enumerate(places[:_MOST_ITEMS]):
        if not found.keys or is_free_name(place):
            yield feature.derived(f"{{}}[{place}]", found.inner, operator.itemgetter(position))
    if not found.keys:
        yield feature.derived("length({})", WHOLE, len)
    for function in (sum, min, max) if found.inner.is_numeric else ():
        yield feature.derived(f"{function.__name__}({{}})", found.inner, function)


def hints(
    decision: Decision, known: Mapping[Var, Feature], instance: Instance
) -> Iterator[Feature]:
    """The author's own formulas and their parts, nearest first, if they can be read here."""
    info, here = instance.program.info.get(decision.procedure), decision.op.span
    if not info:
        return
    untils = (until.condition for until in info.node.untils)
    written = {
        node.span: node
        for node in tree.walk(*info.node.statements, *untils)
        if isinstance(node, tree.Binary | tree.Unary | tree.Call | tree.Index | tree.FieldAccess)
    }
    # A formula's own operation comes before any that it was checked into.
    ops = (op for op in walk(*expressions_in(info.procedure)) if isinstance(op, Op))
    found = [(op, node) for op in ops if (node := written.pop(op.span, None))]
    found.sort(key=lambda pair: abs(pair[0].span.line - here.line))
    folder, seen = instance.folder(Meter(instance.limits, "run_work")), set[str]()
    for op, node in found:
        if len(seen) == _MOST_HINTS:
            break
        if len(op.span.text) > 80 or (text := one_line(op.span)) in seen:
            continue
        needed, size = tuple(reads(op)), min(measure(op)[0], len(text.split()))
        is_plain = size <= _LARGEST_HINT and not any(isinstance(p, RandomOp) for p in walk(op))
        is_known = all(var in known for var in needed)
        if is_plain and is_known and any(known[var].given() for var in needed):
            seen.add(text)
            try:
                function = cache(
                    partial(folder.compiled(needed, folder.fold(op), here), folder.meter)
                )
            except Fault:
                return
            safe = f"({text})" if isinstance(node, tree.Binary | tree.Unary) else text
            parts, is_loose = tuple(known[var] for var in needed), op.name in ("or", "if")
            words = safe if is_loose else text
            yield Feature(safe, op.type, True, 1.1 + size / 10, function, parts, words)


def pairs(features: Sequence[Feature]) -> Iterator[Feature]:
    """Differences, which compare two values, and sums."""
    # What is set last goes first, as in `damage >= hp`.
    numbers = sorted((f for f in reversed(features) if f.type.is_numeric), key=lambda f: f.cost)
    for parts in combinations(numbers[:_MOST_PAIRED], 2):
        first, second = parts
        found = WHOLE if first.type == second.type == WHOLE else NUMBER
        cost, is_readable = first.cost + second.cost - 0.8, first.is_readable and second.is_readable
        for sign, function, more in (("-", operator.sub, 0), ("+", operator.add, 0.8)):
            text, words = f"({first.text} {sign} {second.text})", f"{first} {sign} {second.text}"
            yield Feature(text, found, is_readable, cost + more, function, parts, words)


def tests_of(feature: Feature, frame: Frame) -> Iterator[Part[Test]]:
    groups = _groups(frame, frame[feature])
    if len(groups) > _MOST_VALUES or not groups.keys() - islice(groups, 1):
        return
    found, everything = feature.type, (1 << frame.count) - 1
    is_comparison = feature.function is operator.sub

    def part(examples: int, sign: str, value: Any, more: float) -> Part[Test]:
        is_plain = not value or (sign, value) in ((">=", 1), ("<=", -1))
        more += 0.6 * (is_comparison and not is_plain)
        return Part(examples, feature.cost + more, Test(feature, sign, value))

    for value, examples in groups.items():
        if found == FLAG:
            yield part(examples, "==", value, 0 if value else 0.3 if feature.parts else 0.05)
            continue
        yield part(examples, "==", value, 0.05 + 0.3 * found.is_sequence)
        if len(feature.parts) < 2 or not value:
            yield part(everything ^ examples, "!=", value, 0.4 + 0.3 * found.is_sequence)
    if found.is_ordered:
        below = 0
        for value in sorted(groups.keys() | [0] * is_comparison):
            yield part(everything ^ below, ">=", value, 0.1)
            below |= groups.get(value, 0)
            yield part(below, "<=", value, 0.1)


def actions_of(features: Sequence[Feature], pick: Feature, frame: Frame) -> Iterator[Part[Feature]]:
    """The commonest picks, and the features that give them more often than that."""
    found, picks = pick.type, frame[pick]
    counts = Counter(picks)
    made = [constant(value, found) for value, _ in counts.most_common(_MOST_ACTIONS)]
    likely = [each for each in features if fits(each.type, found) and each.type.form != "flag"]
    likely = [each for each in likely if each.type.leaf.form == found.leaf.form or found == NUMBER]
    for feature in likely[:] if found.is_numeric else ():
        ((gap, _),) = Counter(map(operator.sub, picks, frame[feature])).most_common(1)
        if gap:
            likely.append(feature.derived("{}" + _plus(gap), found, partial(operator.add, gap)))

    def reach(feature: Feature) -> float:
        """How often it is right, leaving out what one constant would do as well."""
        right = Counter(a for a, b in zip(picks, frame[feature], strict=True) if a == b)
        return (right.total() - max(right.values(), default=0)) / feature.cost

    worth = {each: reach(each) for each in likely}
    made += sorted(filter(worth.get, worth), key=worth.__getitem__, reverse=True)[:3]
    for feature in made:
        yield action(feature, pick, frame)


def action(feature: Feature, pick: Feature, frame: Frame) -> Part[Feature]:
    right = _groups(frame, map(operator.eq, frame[feature], frame[pick])).get(True, 0)
    return Part(right, feature.cost, feature)


def _groups(frame: Frame, values: Iterable[Any]) -> dict[Any, int]:
    frame.meter.spend(3 * frame.count)
    groups: dict[Any, int] = {}
    for row, value in enumerate(values):
        groups[value] = groups.get(value, 0) | 1 << row
    return groups
