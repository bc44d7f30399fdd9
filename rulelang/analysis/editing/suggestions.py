"""Small house rules to try on any rules. Each has been tried, and found to change the odds."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from rulelang.diagnostics import RuleError
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.values import display
from rulelang.program.nodes import Procedure, Set, Slot
from rulelang.program.traversal import reads, statements_in
from rulelang.program.types import FLAG, WHOLE
from rulelang.syntax import tree

#: For each sort of change, since every try loads the rules again.
_MOST_TRIES = 12
#: What to give an input that has no default. The first that the rules accept is used.
_GUESSES = {"whole": (10, 3, 1), "number": (10, 3, 1), "flag": (True,), "dice": ("d8",)}


class _Change(NamedTuple):
    text: str
    #: What it takes for the change to come into play.
    inputs: Mapping[str, Any] = {}


def suggested_changes(base: Ruleset, extended: Callable[[str], Ruleset]) -> list[str]:
    """At most one each for an option, an entry and the first procedure.

    `extended` loads the base with a change on top.
    """
    if not base or (needed := _needed_inputs(base)) is None:
        return []

    def changes_play(change: _Change) -> bool:
        inputs = {**needed, **change.inputs}
        try:
            return _play(extended(change.text), inputs) != _play(base, inputs)
        except RuleError:
            return False

    sorts = (_option_changes(base), _entry_changes(base), _procedure_changes(base))
    firsts = (next(filter(changes_play, islice(sort, _MOST_TRIES)), None) for sort in sorts)
    return [change.text for change in firsts if change]


def _at_stake(procedure: Procedure) -> list[Slot]:
    """The number that ends a fight, such as hit points; or else the tracks, or the outputs."""
    ending = reads(*(each.condition for each in procedure.endings))
    tracks = procedure.with_role("track")
    deciding = [track for track in tracks if track.var in ending and track.type.is_numeric]
    return deciding[:1] or tracks or procedure.with_role("output")


def _play(rules: Ruleset, inputs: Mapping[str, Any]) -> list[dict[Any, Any]]:
    names = [port.key for port in _at_stake(rules.default.procedure)]
    return [dict(rules.default.odds(inputs, name)[name]) for name in names]


def _needed_inputs(base: Ruleset) -> dict[str, Any] | None:
    """None if there are no odds to be had."""
    ports = [p for p in base.default.procedure.with_role("input", "track") if not p.default]
    guesses = {
        port.key: _GUESSES.get(port.type.leaf.form)
        or [member.key for member in port.type.leaf.members[-1:]]
        or [""]
        for port in ports
    }
    lists = {port.key for port in ports if port.type.form == "list"}
    for turn in range(max(map(len, guesses.values()), default=1)):
        chosen = {key: values[turn % len(values)] for key, values in guesses.items()}
        inputs = {key: [value] if key in lists else value for key, value in chosen.items()}
        with suppress(RuleError):
            _play(base, inputs)
            return inputs
    return None


def _option_changes(base: Ruleset) -> Iterator[_Change]:
    program = base.program
    for key, option in program.options.items():
        now = base.instance.values[program.values[key]]
        others: Iterable[Any] = base.instance.members.get(option.type.name, ())
        if option.type in (FLAG, WHOLE):
            others = [not now] if option.type == FLAG else [now + 1, now - 1]
        for value in (value for value in others if value != now):
            written = display(value, option.type, as_formula=True)
            yield _Change(f"change option {key} = {written}\n")


def _entry_changes(base: Ruleset) -> Iterator[_Change]:
    """Those of the entries that the inputs default to come first."""
    declared, procedure = base.program.declared, base.default.procedure
    written_ports = declared.procedures[procedure.name.key].ports
    usual, others = [], []
    for kind, entries in declared.entries.items():
        ports = [p for p in procedure.with_role("input") if p.type.name == kind]
        defaults = [written_ports[port.key].default for port in ports]
        named = {default.key for default in defaults if isinstance(default, tree.Name)}
        for key, entry in entries.items():
            for field, written in entry.written.items():
                if not (bigger := _bigger(written.value.span.text if written.value else "")):
                    continue
                text = f"change {kind} {key}:\n  {field} = {bigger}\n"
                if key in named or not ports:
                    usual.append(_Change(text))
                else:
                    others.append(_Change(text, {ports[0].key: key}))
    yield from (*usual, *others)


def _bigger(written: str) -> str:
    if re.fullmatch(r"[-+]?[0-9]{1,3}", written):
        return str(int(written) + 1)
    return f"{written} + 1" if re.fullmatch(r"[0-9]*d[0-9]+", written) else ""


def _procedure_changes(base: Ruleset) -> Iterator[_Change]:
    """One more of an output that goes into the stakes, such as the damage; or else of a roll."""
    procedure = base.default.procedure
    key, stakes = procedure.name.key, _at_stake(procedure)
    written, changed = base.program.declared.procedures[key], {port.var for port in stakes}
    sets = (each for each in statements_in(procedure.body) if isinstance(each, Set))
    feeding = changed | reads(*(each.value for each in sets if each.var in changed)).keys()
    numbers = [port for port in procedure.with_role("output") if port.type.is_numeric]
    outputs = [port.key for port in numbers if port.var in feeding]
    rolls = [name for name, roll in reversed([*procedure.fixable.items()]) if roll.type == WHOLE]
    tries = [("", f"{name} += 1") for name in (*outputs[:3], *rolls[:3])]
    for step in written.steps[-1:]:
        tries += [(f" before {step.name.key}", f"{name} += 1") for name in outputs[:3]]
        tries += [
            (f" after {step.name.key}", f"{port.key} {'-' if port.role == 'track' else '+'}= 1")
            for port in stakes
            if port.type.is_numeric
        ]
    name = "house_rule"
    while name in written.modifiers:
        name = f"new_{name}"
    for place, line in tries:
        yield _Change(f"change procedure {key}:\n  modifier {name}{place}:\n    {line}\n")
