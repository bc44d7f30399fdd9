"""Reads sides that a caller typed, such as `troll, 2 goblin` or `armor=hide`, into a battle."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from attrs import evolve

from rulelang.check import messages
from rulelang.diagnostics import RuleError, Source, Span
from rulelang.limits import Limits, OverLimit
from rulelang.names import name_key
from rulelang.program import merged
from rulelang.program.merged import Declarations
from rulelang.syntax import phrases, tree
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.cells import read_cell

_MARK = re.compile(r'"[^"]*"|[()\[\]]|(?<![^\s,])(?P<field>\w[\w.-]*+(?:\[\w+\])*+)\s*=(?!=)')
_TARGETS = re.compile(r"(?<![^\s,])targets\s+(?P<how>\w+)(?:\s+(?P<by>\S+))?", re.IGNORECASE)
_COUNT = re.compile(r"[0-9]+(?=\s|$)")
_SIDES = "ab"


def read_sides(
    texts: Sequence[str], procedure: str | None, declared: Declarations, limits: Limits
) -> tree.Battle:
    """Those with no entry play `procedure`, or else what the entries do, or else the first."""
    spans = [Span(Source("--side", text), 0, len(text)) for text in texts]
    if len(spans) != len(_SIDES):
        raise RuleError(messages.battles.two_sides_needed(spans))
    try:
        limits.check("file_size", sum(map(len, texts)))
    except OverLimit as fault:
        raise fault.at(None) from None
    allowance, sides, given = Allowance(limits), [], []
    for key, span in zip(_SIDES, spans, strict=True):
        head, settings = _cut(span)
        if not head.text.strip() and not settings:
            raise RuleError(messages.battles.empty_side(span))
        sides.append(_side(tree.Name(span, key, key.upper()), head, allowance))
        for field, value in settings:
            path = f"{key}.{name_key(field.text)}"
            if not (cell := read_cell(value, allowance)).parts:
                raise RuleError(messages.battles.no_value(field))
            # Only here does a `given` hold a cell.
            name, written = tree.Name(field, path, field.text), cast(tree.Expression, cell)
            given.append(tree.Binding(field, name, written))
    listed = {each.name.key for s in sides for each in s.combatants if type(each) is tree.Combatant}
    played = (
        kind.procedure.key
        for key, kind in declared.kinds.items()
        if kind.procedure and not listed.isdisjoint(declared.entries[key])
    )
    blow = procedure or next(played, None) or next(iter(declared.procedures))
    sides = [evolve(s, combatants=tuple(_playing(c, blow) for c in s.combatants)) for s in sides]
    key = "battle"
    while key in declared.procedures or key in declared.functions:
        key += "_"
    both = " against ".join(texts)  # a message about the battle is about neither side alone
    span = Span(Source("--side", both), 0, len(both))
    return tree.Battle(span, tree.Name(span, key, "battle"), "", (*sides, *given))


def _playing(each: tree.Combatant, procedure: str) -> tree.Combatant:
    return evolve(each, procedure=procedure) if isinstance(each, merged.Unlisted) else each


def _cut(span: Span) -> tuple[Span, list[tuple[Span, Span]]]:
    """What stands before the first `field=`, and each field with its value."""
    marks, brackets = [], 0
    for mark in _MARK.finditer(span.text):
        brackets += (mark[0] in ("(", "[")) - (mark[0] in (")", "]"))
        if mark["field"] and not brackets:
            marks.append(mark)
    starts = [*(mark.start() for mark in marks), span.end]
    return span.part(0, starts[0]), [
        (span.part(*mark.span("field")), _trimmed(span.part(mark.end(), end)))
        for mark, end in zip(marks, starts[1:], strict=True)
    ]


def _side(name: tree.Name, head: Span, allowance: Allowance) -> tree.Side:
    targeting = None
    if found := _TARGETS.search(head.text):
        if (rest := _trimmed(head.part(found.end(), head.end))).text:
            raise RuleError(messages.battles.after_targets(rest))
        words = [_name(head.part(*found.span(word))) for word in ("how", "by") if found[word]]
        targeting = phrases.targeting(head.part(*found.span()), *words)
        head = head.part(0, found.start())
    listed = tuple(_combatants(name, head, allowance)) or (merged.Unlisted(name.span, name),)
    return tree.Side(name.span, name, targeting, listed)


def _combatants(side: tree.Name, head: Span, allowance: Allowance) -> Iterator[tree.Combatant]:
    for found in re.finditer(r"[^,\s][^,]*", head.text):
        span = _trimmed(head.part(*found.span()))
        allowance.take_token(span)
        figures = _COUNT.match(span.text)
        count = phrases.head_count(span.part(*figures.span())) if figures else 1
        name = _trimmed(span.part(figures.end() if figures else 0, len(span.text)))
        if name.text:
            yield tree.Combatant(span, _name(name), count)
        else:
            yield merged.Unlisted(span, side, count)


def _name(span: Span) -> tree.Name:
    return tree.Name(span, name_key(span.text), span.text)


def _trimmed(span: Span) -> Span:
    """Without its spaces, or a comma at its end."""
    start = len(span.text) - len(span.text.lstrip())
    return span.part(start, max(start, len(span.text.rstrip().removesuffix(",").rstrip())))
