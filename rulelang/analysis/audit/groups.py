"""Gathers the cases that share a flaw, and puts each group into words."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Set
from itertools import product
from typing import Any, NamedTuple

from attrs import evolve

from rulelang.analysis.audit.findings import Finding, Names
from rulelang.analysis.audit.space import Axis, Settings
from rulelang.analysis.audit.trials import Trials
from rulelang.diagnostics import Span
from rulelang.engine.api.ruleset import Ruleset

_MOST_TYPED = 3


class Group(NamedTuple):
    """Every combination of some values of each axis, under one setting of the other inputs."""

    trials: Trials
    values: dict[str, tuple[str, ...]]
    others: Settings

    @property
    def axes(self) -> list[Axis]:
        return [axis for axis in self.trials.space.axes if axis.key in self.values]

    @property
    def first(self) -> Settings:
        return {key: values[0] for key, values in self.values.items()} | self.others

    @property
    def about(self) -> list[str]:
        names = (value.strip("[]") for values in self.values.values() for value in values)
        return list(dict.fromkeys([*names, *self.others]))

    def cases(self) -> list[Settings]:
        rows = product(*self.values.values())
        return [dict(zip(self.values, row, strict=True)) | self.others for row in rows]

    def facts(self, *tag: Hashable) -> frozenset[Hashable]:
        name = self.trials.pipeline.name
        return frozenset((frozenset(case.items()), name, *tag) for case in self.cases())

    def finding(self, word: Callable[["Group"], Finding]) -> Finding:
        """One that can be narrowed to some of its cases."""

        def narrowed(facts: Set[Any]) -> Iterator[Finding]:
            kept = {case for case, *_ in facts}
            cases = (case for case in self.cases() if frozenset(case.items()) in kept)
            return map(word, grouped(self.trials, cases))

        return evolve(word(self), narrowed=narrowed)

    def size(self, party: str) -> int:
        return sum(len(self.values[axis.key]) for axis in self.axes if axis.party == party)

    def names(self, party: str | None, joiner: str = "or") -> list[str | Names]:
        """Such as `Leather or Hide plus any shield`. None is every party."""
        parts: list[str | Names] = []
        for axis in (axis for axis in self.axes if party in (None, axis.party)):
            chosen = [axis.values[value] for value in self.values[axis.key]]
            is_all = len(chosen) == len(axis.values) > 2
            parts += " plus ", f"any {axis.key}" if is_all else Names(chosen, joiner)
        return parts[1:]

    def setting(self, has_parties: bool = True) -> list[str | Names]:
        """What else must hold, to follow a claim, which may have named the parties already."""
        pipeline, parts = self.trials.pipeline, list[str | Names]()
        for party, word in [("attacker", "with"), ("defender", "against"), ("", "with")]:
            if (entries := self.names(party)) and not (party and has_parties):
                parts += f"{',' * (not parts)} {word} ", *entries
        if self.others:
            parts += ", when ", Names([f"{key}={value}" for key, value in self.others.items()])
        return parts + [f", in `{pipeline.name}`"] * (pipeline is not pipeline.ruleset.default)

    def command(self, verb: str, *more: str) -> str:
        by = {k: v if len(v) <= _MOST_TYPED else () for k, v in self.values.items() if v[1:]}
        return self.trials.command(verb, self.first, dict(list(by.items())[:2]), *more)


def grouped(trials: Trials, cases: Iterable[Settings]) -> Iterator[Group]:
    """Merges along the defender's axes first, so that each attacker is in one group."""
    axes = sorted(trials.space.axes, key=lambda axis: axis.party != "defender")
    # A box has a set of values for each axis, and last the other settings.
    boxes: list[tuple[Collection[Any], ...]] = [
        (
            *(frozenset([case[axis.key]] if axis.key in case else ()) for axis in axes),
            tuple(trials.space.split(case.items())[1].items()),
        )
        for case in cases
    ]
    for at in range(len(axes)):
        merged: dict[tuple[Collection[Any], ...], set[str]] = {}
        for box in boxes:
            merged.setdefault((*box[:at], *box[at + 1 :]), set()).update(box[at])
        boxes = [(*rest[:at], frozenset(own), *rest[at:]) for rest, own in merged.items()]
    for *chosen, others in boxes:
        pairs = zip(axes, chosen, strict=True)
        values = {axis.key: tuple(v for v in axis.values if v in own) for axis, own in pairs if own}
        yield Group(trials, values, dict(others))


def sentence(*parts: str | Names) -> list[str | Names]:
    """`any weapon` is ours to capitalize, and a name isn't."""
    first, *rest = parts
    return [first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest, "."]


def line_of(span: Span, rules: Ruleset) -> str:
    is_own = span.source.name == rules.documents[-1].span.source.name
    return f"line {span.line}" + f" of {span.source.name}" * (not is_own)
