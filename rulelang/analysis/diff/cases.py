"""The combinations of entries that a diff tries, and which of them a change can reach."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from attrs import frozen

from rulelang.analysis.diff.changes import Change
from rulelang.analysis.parts import all_expressions, ordered_kinds
from rulelang.check.checked import Op, Slot
from rulelang.check.types import FLAG
from rulelang.engine.pipeline import Pipeline
from rulelang.engine.ruleset import Ruleset

#: For each kind, the keys of the entries that were added or changed.
Touched = Mapping[str, set[str]]
Combination = tuple[str, ...]


@frozen
class Varied:
    """An input that takes each of its values in turn."""

    key: str
    title: str
    #: The name of its kind or choice.
    owner: str
    #: Each value's key, to its spelling.
    values: dict[str, str]
    #: The values that the old rules lack.
    added: frozenset[str]


def members(slot: Slot) -> dict[str, str]:
    """The values of a flag, choice or kind. Other types have none that can be listed."""
    if slot.type == FLAG:
        return {"no": "no", "yes": "yes"}
    return {member.key: member.spelling for member in slot.type.members}


def varied_inputs(old: Pipeline, new: Pipeline, settings: Mapping[str, Any]) -> list[Varied]:
    """Those that take an entry, and the flags and choices that have no default."""
    found = []
    for key, slot in {**old.inputs, **new.inputs}.items():
        sides = [side.inputs[key] for side in (old, new) if key in side.inputs]
        is_wanted = slot.type.form == "kind" or not all(side.default for side in sides)
        if key not in settings and is_wanted and all(map(members, sides)):
            before, after = members(sides[0]), members(slot)
            added = frozenset(after.keys() - before)
            found.append(Varied(key, slot.name.spelling, slot.type.name, after, added))
    return found


def combinations(
    varied: Sequence[Varied], touched: Touched, only_touched: bool
) -> Iterator[Combination]:
    """Those with a touched entry come first, in case a limit leaves no time for the rest."""
    everything = [list(each.values) for each in varied]
    others: list[list[str]] = []
    for position, each in enumerate(varied):
        changed = touched.get(each.owner, set())
        first = [value for value in each.values if value in changed]
        yield from product(*others, first, *everything[position + 1 :])
        others.append([value for value in each.values if value not in changed])
    if not only_touched:
        yield from product(*others)


def touched_entries(changes: Sequence[Change]) -> Touched:
    touched: dict[str, set[str]] = {}
    for change in changes:
        if change.sort == "entry" and change.affects_play:
            touched.setdefault(change.owner, set()).add(change.key)
    return touched


def reaches_only_its_entries(changes: Sequence[Change], old: Ruleset, new: Ruleset) -> bool:
    """Whether a combination without a touched entry is sure to give what it gave before."""
    if any(change.affects_play and change.sort != "entry" for change in changes):
        return False
    touched = touched_entries(changes)
    return not any(_is_read_by_name(rules, touched) for rules in (old, new))


def _is_read_by_name(rules: Ruleset, touched: Touched) -> bool:
    """Whether a touched entry can come into a run other than as one of its varied inputs."""
    program = rules.program
    if ordered_kinds(program) & touched.keys():
        return True
    calls = [p.data for p in all_expressions(program) if isinstance(p, Op) and p.name == "invoke"]
    relied_on = {
        (call.procedure.name.key, port)
        for call in calls
        for port in call.procedure.ports
        if port not in call.passed
    }
    unread = [example.span for example in program.book.examples] + [
        node.default.span
        for key, procedure in program.book.procedures.items()
        for port, node in procedure.ports.items()
        if node.default
        and node.role != "output"
        and program.procedures[key].ports[port].type.form == "kind"
        and (key, port) not in relied_on
    ]
    named = (
        use.span
        for use in program.uses
        if use.role == "entry" and use.type and use.declared.key in touched.get(use.type.name, ())
    )
    return not all(
        any(s.source is span.source and s.start <= span.start < s.end for s in unread)
        for span in named
    )
