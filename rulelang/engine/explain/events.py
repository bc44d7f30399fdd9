"""Puts what a `Tracer` kept into words."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from rulelang.diagnostics import Span
from rulelang.engine.explain.blows import BATTLE_NOTES, battle_events
from rulelang.engine.explain.tracer import Tracer
from rulelang.engine.ir.notes import one_line, shown_reads
from rulelang.engine.trace import Event, Trace
from rulelang.engine.values import brief, bulk, export, to_json
from rulelang.limits import Limits
from rulelang.names import shorten
from rulelang.program.nodes import Note
from rulelang.program.types import Type, list_of
from rulelang.syntax.lexer import Allowance, tokenize
from rulelang.syntax.literals import string
from rulelang.syntax.tokens import open_brackets

_MOST_FACES = 30
_MOST_FACES_KEPT = 1000
_LONGEST = 120
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|[^\W\d][\w.]*(?:\[[\w.]+\])?(?![\w.(]| ?=[^=])')
_MOST_TOKENS = 300
_ASSIGNMENTS = ("=", "+=", "-=", "*=")
_Make = Callable[..., Event]


class _Wording(NamedTuple):
    """What is the same each time a statement runs."""

    file: str
    line: int
    #: The statement's text, cut after each name whose value is shown; and which value that is.
    pieces: tuple[tuple[str, int | None], ...]
    types: tuple[Type, ...]


_wordings: WeakKeyDictionary[Note, _Wording] = WeakKeyDictionary()


def build_trace(tracer: Tracer) -> Trace:
    events: list[Event] = []
    steps = [""]

    def maker(note: Note) -> _Make:
        file, line, *_ = _wording(note)
        about = shorten(note.description, 400)
        make = partial(Event, depth=len(steps) - 1, step=steps[-1], file=file, line=line)
        make = partial(make, kind=note.kind, name=note.name)
        return lambda text, **parts: make(text=text, description=about, **parts)

    for note, values, faces in tracer.told:
        if note.kind in ("enter", "return"):
            steps[:] = [*steps, ""] if note.kind == "enter" else steps[:-1]
            continue
        if note.kind == "step":
            steps[-1] = note.name
        if note.kind == "group":
            events += _group(note, values[0], values[2:], [maker(each) for each in note.members])
        elif note.kind in BATTLE_NOTES:
            events += battle_events(note, values, maker(note))
        else:
            events.append(_event(note, values, faces, maker(note)))
        if note.kind == "call":
            steps.append("")
    if tracer.is_cut_short:
        last = events[-1]
        events.append(Event("cut", 0, last.step, last.file, last.line, "... too long to tell"))
    return Trace(events)


def _wording(note: Note) -> _Wording:
    if note in _wordings:
        return _wordings[note]
    text, read = shorten(_formula(note), 200), shown_reads(note)
    unshown = {label.lower(): position for position, (label, _) in enumerate(read)}
    pieces: list[tuple[str, int | None]] = []
    start = 0
    for found in _PIECE.finditer(text):
        if found.group().lower() in unshown:
            pieces.append((text[start : found.end()], unshown.pop(found.group().lower())))
            start = found.end()
    pieces.append((text[start:], None))
    types = tuple(expr.type for _, expr in read)
    _wordings[note] = _Wording(note.span.source.name, note.span.line, tuple(pieces), types)
    return _wordings[note]


def _formula(note: Note) -> str:
    """The statement on one line, less what its event says anyway: its target and description."""
    if note.kind == "choice":
        return f"usually {one_line(note.formulas[0])}" if note.formulas else ""
    every = islice(tokenize(note.span, Allowance(Limits())), _MOST_TOKENS)
    tokens = [token for token in every if token.type not in ("COMMENT", "_NL")]
    last = tokens[-1] if tokens else None
    if last and last.type == "TEXT" and note.description and string(last.span) == note.description:
        tokens.pop()
    if note.kind in ("set", "modifier"):
        words = [token.word for token in tokens]
        signs = (n for n, word in enumerate(words) if word in _ASSIGNMENTS)
        at = next((n for n in signs if not open_brackets(words[:n])), len(words))
        tokens = tokens[at + (words[at : at + 1] == ["="]) :]
    if not tokens:
        return ""
    return one_line(Span(note.span.source, tokens[0].span.start, tokens[-1].span.end))


def _event(note: Note, values: tuple[Any, ...], faces: tuple[str, ...], make: _Make) -> Event:
    _, _, pieces, types = _wording(note)
    rest = values[len(types) :]
    worked = "".join(
        text if n is None else _with_value(text, _shown(values[n], types[n])) for text, n in pieces
    )
    if note.kind == "step":
        return make(note.name)
    if note.kind == "call":
        called = f"{note.name} = " * bool(note.name) + f"{note.rule}(...)"
        return make(called, why=worked.partition("(")[2].removesuffix(")").strip(), rule=note.rule)
    if note.kind == "if":
        return make(f"if {worked}: {'yes' if rest[0] else 'no'}", after=rest[0])
    if note.kind == "stop":
        return make("stop", why=worked[len("stop") :].lstrip())
    if not note.subject:
        return make(f"repeat: pass {rest[0]}")
    found = note.subject.type
    if note.kind == "pass":
        return make(f"for {note.name} = {_shown(rest[0], found)}")
    if note.kind.startswith("roll"):
        return _roll(note, rest[0], rest[1], found, faces, make)
    if note.kind == "choice":
        return _choice(note, rest, found, worked, make)
    before, after, *positions = rest
    name = note.name + "".join(
        f"[{_shown(value, position.type)}]"
        for value, position in zip(positions, note.positions, strict=True)
    )
    why = "" if worked == _shown(after, found) else worked
    return _change(name, note.rule, before, after, found, why, make)


def _with_value(text: str, value: str) -> str:
    """`not hit (no)` would read as the opposite of what it means."""
    *earlier, name = text.split()
    is_negated = value in ("yes", "no") and earlier and earlier[-1].lower().lstrip("(") == "not"
    return f"{text} ({name} is {value})" if is_negated else f"{text} ({value})"


def _change(
    name: str, rule: str, before: Any, after: Any, found: Type, why: str, make: _Make
) -> Event:
    text = f"{name} = {_shown(after, found)}"
    if before is not None and before != after:
        text = f"{name}: {_shown(before, found)} -> {_shown(after, found)}"
    elif before is not None:
        text = f"{name} stays {_shown(after, found)}"
    return make(
        f"{text} by {rule}" if rule else text,
        why=why,
        name=name,
        rule=rule,
        before=None if before is None else _data(before, found),
        after=_data(after, found),
    )


def _roll(
    note: Note, operand: Any, result: Any, found: Type, faces: tuple[str, ...], make: _Make
) -> Event:
    shown, is_chance = _shown(result, found), note.rule == "chance"
    dice = shorten(f"a chance of {operand}" if is_chance else str(operand), 120)
    text = f"{note.name} = {shown}" if note.kind == "roll" else shown
    purpose = f" for {note.name}" if note.name and note.kind != "roll" else ""
    if not is_chance and not operand.terms:
        return make(text + purpose, kind="set", why="no dice to roll", after=_data(result, found))
    text += f" on {dice}"
    if note.was_set:
        text += " (fixed)"
    elif faces and faces != (shown,) and f"[{', '.join(faces)}]" != shown:
        text += f" ({', '.join(faces[:_MOST_FACES])}{', ...' * (len(faces) > _MOST_FACES)})"
    return make(
        text + purpose,
        kind="roll",
        after=_data(result, found),
        dice=dice,
        faces=faces[:_MOST_FACES_KEPT],
        fixed=note.was_set,
    )


def _choice(note: Note, values: Sequence[Any], found: Type, worked: str, make: _Make) -> Event:
    options, usual, fixed, picked = values
    text = f"{note.rule} chooses {note.name} = {_shown(picked, found)}"
    steps = (high - low == 1 for low, high in pairwise(options))
    if found.form == "whole" and options[2:] and (type(options) is range or all(steps)):
        text += f" from {options[0]} to {options[-1]}"
    elif found.form != "flag" or len(options) < 2:
        text += f" from {_shown(tuple(options), list_of(found))}"
    is_fixed = bool(fixed) and fixed.readings[0] == picked
    if fixed:
        text += " (fixed)" if is_fixed else f" ({_shown(fixed.readings[0], found)} isn't offered)"
    if worked and picked != usual and worked != f"usually {_shown(usual, found)}":
        worked += f": {_shown(usual, found)}"
    return make(
        text,
        why=worked,
        rule=note.rule,
        after=_data(picked, found),
        options=tuple(_data(option, found) for option in options[:_MOST_FACES_KEPT]),
        fixed=is_fixed,
    )


def _group(note: Note, value: Any, amounts: Sequence[Any], makers: list[_Make]) -> Iterator[Event]:
    assert note.subject
    counting = {amounts.index(best) for best in (max(0, *amounts), min(0, *amounts)) if best}
    for position, (member, amount) in enumerate(zip(note.members, amounts, strict=True)):
        make, sort = makers[position], "bonus" if amount > 0 else "penalty"
        if position in counting:
            why = f"the largest {note.rule} {sort}"
            yield _change(
                note.name, member.rule, value, value + amount, note.subject.type, why, make
            )
            value += amount
        elif amount:
            offer = f"{'+' * (amount > 0)}{amount} to {note.name}"
            why = f"its {offer} isn't the largest {note.rule} {sort}"
            yield make(f"{member.rule} doesn't stack", kind="outranked", why=why, rule=member.rule)


def _shown(value: Any, found: Type) -> str:
    return brief(value, found, _LONGEST)


def _data(value: Any, found: Type) -> Any:
    is_long = not found.is_numeric and bulk(value, 10 * _LONGEST) > 10 * _LONGEST
    return _shown(value, found) if is_long else to_json(export(value, found))
